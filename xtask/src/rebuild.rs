//! Running a compiler only when its output is out of date.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use anyhow::Result;

use crate::process::Run;

/// Runs `command -o OUTPUT`, unless the same command has made `output` since `inputs` last changed.
pub fn make(output: &Path, inputs: &[&Path], command: &mut Command) -> Result<()> {
    let line = command.arg("-o").arg(output).line();
    let stamp = output.with_added_extension("command");
    if !is_fresh(output, inputs, &stamp, &line).unwrap_or(false) {
        // An interrupted command must not leave an output that looks finished.
        fs::write(&stamp, "")?;
        command.read()?;
        fs::write(&stamp, line)?;
    }
    Ok(())
}

fn is_fresh(output: &Path, inputs: &[&Path], stamp: &Path, line: &str) -> io::Result<bool> {
    let made = output.metadata()?.modified()?;
    for input in inputs {
        if input.metadata()?.modified()? > made {
            return Ok(false);
        }
    }
    Ok(fs::read_to_string(stamp)? == line)
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, SystemTime};

    use super::*;

    #[test]
    fn only_a_newer_input_or_another_command_rebuilds() {
        let folder = tempfile::tempdir().unwrap();
        let [input, output] = ["input", "output"].map(|name| folder.path().join(name));
        let input_file = fs::File::create(&input).unwrap();
        let append = |word| {
            // The shell takes `-o` as $0 and the output as $1.
            let script = format!("printf {word} >> \"$1\"");
            make(&output, &[&input], Command::new("sh").args(["-c", &script])).unwrap();
            fs::read_to_string(&output).unwrap()
        };
        assert_eq!(append("a"), "a");
        assert_eq!(append("a"), "a");
        assert_eq!(append("b"), "ab");
        let later = SystemTime::now() + Duration::from_secs(60);
        input_file.set_modified(later).unwrap();
        assert_eq!(append("b"), "abb");
    }
}
