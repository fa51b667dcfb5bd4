//! Running a tool only when its output is out of date.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::Run;

/// Runs `command -o OUTPUT`, unless the same command has made `output` from the same `inputs`.
pub fn make(output: &Path, inputs: &[&Path], command: &mut Command) -> Result<()> {
    let line = command.arg("-o").arg(output).line();
    unless_fresh(output, inputs, &line, || command.read().map(drop))
}

/// As [`make`], for a command that writes files into the folder in which it runs.
pub fn fill(folder: &Path, inputs: &[&Path], command: &mut Command) -> Result<()> {
    unless_fresh(folder, inputs, &command.line(), || {
        fs::remove_dir_all(folder)?;
        fs::create_dir(folder)?;
        command.current_dir(folder).read().map(drop)
    })
}

/// Calls `build`, unless it has made `output` by the same `recipe` since `inputs` last changed.
pub fn unless_fresh(
    output: &Path,
    inputs: &[&Path],
    recipe: &str,
    build: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let mut state = recipe.to_owned();
    for input in inputs {
        let modified = input.metadata().and_then(|it| it.modified());
        let modified = modified.with_context(|| format!("cannot find {}", input.display()))?;
        state += &format!("\n{modified:?}");
    }
    let stamp = output.with_added_extension("command");
    if !(output.exists() && fs::read_to_string(&stamp).is_ok_and(|last| last == state)) {
        // An interrupted command must not leave an output that looks finished.
        fs::write(&stamp, "")?;
        build()?;
        fs::write(&stamp, state)?;
    }
    Ok(())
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
