//! `zluda check --json`, against the format in `docs/commands.md`.

use serde_json::json;

use crate::workplace::Workplace;

#[test]
fn version_1_has_these_fields() {
    let ok = |name| json!({"name": name, "status": "ok", "reason": null});
    let expected = json!({
        "format_version": 1,
        "target": "gfx1100",
        "front_end": false,
        "passed": true,
        "summary": {
            "kernels": 2, "ok_kernels": 2, "kernels_without_ptx": 0,
            "modules": 1, "failed_modules": 0,
        },
        "modules": [{
            "file": "good.ptx", "name": "good.ptx", "status": "ok", "reason": null,
            "kernels": [ok("look_up"), ok("store_sum")],
        }],
        "nvidia_libraries": [],
        "unchecked_libraries": [],
        "missing_libraries": [],
    });
    assert_eq!(Workplace::new().json("good.ptx", 0), expected);
}

#[test]
fn tells_the_kinds_of_failure_apart() {
    let place = Workplace::new();
    place.write("bare.cubin", place.cubin(&["scan"]));
    let report = place.json("mixed.ptx bare.cubin absent", 1);
    for (pointer, status, reason) in [
        ("/modules/0/kernels/0", "unsupported", "wgmma"),
        ("/modules/0/kernels/1", "failed", "70000"),
        ("/modules/1", "no_ptx", "machine code for sm_80"),
        ("/modules/2", "failed", "cannot read absent"),
    ] {
        let found = report.pointer(pointer).unwrap();
        assert_eq!(found["status"], status, "{pointer}");
        assert!(
            found["reason"].as_str().unwrap().contains(reason),
            "{found}"
        );
    }
    let lost = json!([{"name": "scan", "status": "no_ptx", "reason": null}]);
    assert_eq!(report["modules"][1]["kernels"], lost);
    let summary = json!({
        "kernels": 4, "ok_kernels": 1, "kernels_without_ptx": 1, "modules": 3, "failed_modules": 2,
    });
    assert_eq!(report["summary"], summary);
    assert_eq!(report["passed"], false);
}
