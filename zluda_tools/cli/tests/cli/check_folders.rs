//! `zluda check` on folders.

use std::fs;

use crate::workplace::{GOOD, PTX_ENTRY, Workplace, assert_says, container};

#[test]
fn takes_each_file_with_cuda_code_once_and_passes_over_the_rest() {
    let place = Workplace::new();
    place.build_program(&[GOOD]);
    place.write("app/share/deep/kernels.ptx", GOOD);
    place.write("app/bin/tool", fs::read(place.path("program")).unwrap());
    place.build_program(&[]);
    place.write("app/bin/plain", fs::read(place.path("program")).unwrap());
    place.write("app/README", "Not PTX.");
    place.write("app/MZ.txt", "MZ begins a Windows program.");
    place.write("app/cut.so", b"\x7fELF\x02");
    #[cfg(unix)]
    for (target, link) in [
        ("tool", "app/bin/alias"),
        (".", "app/loop"),
        ("gone", "app/dead"),
    ] {
        std::os::unix::fs::symlink(target, place.path(link)).unwrap();
    }
    let expected = "\
app/bin/tool
  ok      look_up
  ok      store_sum
app/share/deep/kernels.ptx
  ok      look_up
  ok      store_sum
4 of 4 kernels pass the front end
";
    assert_eq!(place.zluda("check --front-end app").succeeded(), expected);
}

#[test]
fn damaged_cuda_code_is_not_passed_over() {
    let place = Workplace::new();
    place.build_program(&[GOOD]);
    let program = fs::read(place.path("program")).unwrap();
    place.write("app/a", &program[..program.len() - 64]);
    place.write("app/b", &container(PTX_ENTRY, GOOD)[..100]);
    place.write("app/c.ptx", "Not PTX.");
    let report = place.zluda("check app").ended_with(1).stdout;
    assert_says(
        &report,
        &["app/a", "app/b", "app/c.ptx", "3 modules do not load"],
    );
}
