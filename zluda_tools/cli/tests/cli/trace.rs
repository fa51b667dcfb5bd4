//! `zluda trace`, on logs that are written by the format's description.

use serde_json::{Value, json};

use crate::workplace::{Workplace, assert_says};

/// It ends as a crash leaves it.
const CRASHED: &str = r#"{"format":"zluda_dump","format_version":1,"pid":7,"program":"/app","driver":"/libcuda.so.1","unix_microseconds":1000}
{"id":1,"thread":7,"call":"cuMemAlloc_v2","args":{"bytesize":24},"time":1000,"duration":2500,"result":"CUDA_SUCCESS","out":{"dptr":"0x100"},"future":1}
{"id":2,"thread":7,"call":"cuMemFree_v2","args":{"dptr":"0x8"},"time":4000}
{"thread":7,"message":"not allocated","time":5000}
{"id":2,"thread":7,"call":"cuMemFree_v2","args":{"dptr":"0x8"},"time":4100,"duration":1000,"result":"CUDA_ERROR_INVALID_VALUE"}
{"id":3,"thread":8,"call":"cuLaunchKernel","kernel":"\u001b[2J\"","args":{"f":"0x2","b":1,"a":[2]},"time":6000}
{"id":4,"thread":7,"call":"cuStr      "#;

const LATER: &str = r#"{"format":"zluda_dump","format_version":1,"pid":10,"program":"/child","driver":"","unix_microseconds":1500}
{"id":1,"thread":10,"call":"cuInit","args":{"Flags":0},"time":2000,"duration":1000,"result":777}
     "#;

fn dump() -> Workplace {
    let place = Workplace::new();
    place.write("dump/calls-7.jsonl", CRASHED);
    place.write("dump/calls-10.jsonl", LATER);
    place
}

#[test]
fn shows_each_call_once() {
    let outcome = dump().zluda("trace dump").ended_with(0);
    let expected = r#"process 7: /app, on /libcuda.so.1
  0.000001 [7] cuMemAlloc_v2(bytesize=24) = CUDA_SUCCESS, dptr=0x100 <2.5µs>
  0.000005 [7] driver: not allocated
  0.000004 [7] cuMemFree_v2(dptr=0x8) = CUDA_ERROR_INVALID_VALUE <1.0µs>
  0.000006 [8] cuLaunchKernel(f=0x2, b=1, a=[2]) never returned, kernel=\u{1b}[2J"
"#;
    assert_says(
        &outcome.stdout,
        &[expected, "process 10", "cuInit(Flags=0) = 777"],
    );
    assert_eq!(
        outcome.stderr,
        "zluda: line 7 of \"dump/calls-7.jsonl\" is damaged\n"
    );
}

#[test]
fn shows_only_failures_on_request() {
    let shown = dump()
        .zluda("trace --failed dump/calls-7.jsonl")
        .succeeded();
    assert_says(&shown, &["not allocated", "cuMemFree_v2", "never returned"]);
    assert!(!shown.contains("cuMemAlloc"), "{shown}");
}

/// The members are those of the document "Trace Event Format".
#[test]
fn exports_trace_events() {
    let place = dump();
    place.zluda("trace dump --perfetto out.json").succeeded();
    let trace: Value =
        serde_json::from_slice(&std::fs::read(place.path("out.json")).unwrap()).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let outline = |it: &Value| {
        json!([
            it["ph"], it["name"], it["pid"], it["tid"], it["ts"], it["dur"]
        ])
    };
    assert_eq!(
        Value::from_iter(events.iter().map(outline)),
        json!([
            ["M", "process_name", 7, null, null, null],
            ["X", "cuMemAlloc_v2", 7, 7, 1.0, 2.5],
            ["i", "driver's message", 7, 7, 5.0, null],
            ["X", "cuMemFree_v2", 7, 7, 4.1, 1.0],
            ["B", "cuLaunchKernel", 7, 8, 6.0, null],
            ["M", "process_name", 10, null, null, null],
            ["X", "cuInit", 10, 10, 502.0, 1.0],
        ])
    );
    assert_eq!(
        events[1]["args"],
        json!({"args": {"bytesize": 24}, "result": "CUDA_SUCCESS", "out": {"dptr": "0x100"}})
    );
    assert_eq!(events[4]["args"]["kernel"], "\x1b[2J\"");
}

#[test]
fn refuses_what_it_cannot_read() {
    let place = dump();
    place.write("new.jsonl", r#"{"format":"zluda_dump","format_version":2}"#);
    place.write("empty/calls-1.jsonl", "");
    for (arguments, reason) in [
        ("new.jsonl", "has version 2 of the format"),
        ("good.ptx", "is no log of zluda_dump"),
        ("absent", "cannot read"),
        ("empty", "has no log"),
        ("dump --perfetto absent/out.json", "cannot export"),
    ] {
        assert_says(
            &place
                .zluda(&format!("trace {arguments}"))
                .ended_with(1)
                .stderr,
            &[reason],
        );
    }
}
