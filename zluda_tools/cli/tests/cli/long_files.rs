//! No command reads a file that is past the limits, or has no end.

use std::fs::File;

use crate::workplace::{Outcome, Workplace, ZLUDA};

#[test]
fn each_command_refuses_without_reading_it_all() {
    let place = Workplace::new();
    place.write("long.ptx", ".version 8.0 ");
    let file = File::options().write(true).open(place.path("long.ptx"));
    file.unwrap().set_len(600 << 20).unwrap();
    // With less memory than the file would take, a command that reads it cannot give the reason.
    place.write("capped", "ulimit -d 400000; exec \"$@\"");
    for command in ["check", "compile -o out", "info", "selftest", "trace"] {
        for file in ["long.ptx", "/dev/zero"] {
            let mut shell = place.command("sh", "capped");
            shell
                .arg(ZLUDA)
                .args(command.split(' '))
                .arg(file)
                .env("RAYON_NUM_THREADS", "1");
            let outcome = Outcome::of(&mut shell).ended_with(1);
            let said = outcome.stdout + &outcome.stderr;
            let reasons = ["exceeds the limit", "another kind", "64 MiB or more"];
            assert!(
                reasons.iter().any(|it| said.contains(it)),
                "{command} {file}: {said}"
            );
        }
    }
}
