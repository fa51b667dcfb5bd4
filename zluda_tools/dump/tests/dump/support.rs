//! Runs a test's body through the tracer, and reads what that leaves behind.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use libloading::library_filename;
use serde_json::Value;
use tempfile::TempDir;
use zluda_tests::{Result, is_isolated, isolated, library_path};

pub const PTX: &str = ".version 8.0
.target sm_80
.address_size 64
.visible .entry store(.param .u64 to, .param .u32 value, .param .align 4 .b8 unused[12]) {
    .reg .u64 address;
    .reg .u32 word;
    ld.param.u64 address, [to];
    ld.param.u32 word, [value];
    st.u32 [address], word;
    ret;
}
.visible .entry needs_hopper() {
    wgmma.fence.sync.aligned;
    ret;
}
";

pub struct Dump(pub TempDir);

pub fn tracer() -> PathBuf {
    library_path().with_file_name(library_filename("zluda_dump"))
}

/// Runs `body` in a new process, with the tracer in front of our driver.
pub fn traced(body: impl FnOnce() -> Result) -> Dump {
    if is_isolated() {
        // This ends the process.
        isolated(&[], body);
        unreachable!();
    }
    let dump = Dump(TempDir::new().unwrap());
    let variables: [(_, &dyn AsRef<OsStr>); _] = [
        ("ZLUDA_TEST_LIBRARY", &tracer()),
        ("ZLUDA_DUMP_DRIVER", &library_path()),
        ("ZLUDA_DUMP_DIR", &dump.0.path()),
    ];
    let stderr = isolated(&variables, body);
    assert!(
        !stderr.contains("zluda_dump:") && !stderr.contains("panicked"),
        "{stderr}"
    );
    dump
}

pub fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let all = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    all.filter(|path| path.extension() == Some(extension.as_ref()))
        .collect()
}

impl Dump {
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// The text of each log.
    pub fn logs(&self) -> Vec<String> {
        let logs = files(self.0.path(), "jsonl").into_iter();
        logs.map(|path| fs::read_to_string(path).unwrap()).collect()
    }

    /// The lines of the only log.
    pub fn lines(&self) -> Vec<Value> {
        let [log] = &self.logs()[..] else {
            panic!("there is not one log, but {:?}", self.logs());
        };
        parse(log)
    }

    /// The calls of a function that have returned.
    pub fn calls(&self, symbol: &str) -> Vec<Value> {
        let is_wanted = |line: &Value| line["call"] == symbol && !line["result"].is_null();
        self.lines().into_iter().filter(is_wanted).collect()
    }

    #[track_caller]
    pub fn call(&self, symbol: &str) -> Value {
        let [call] = self.calls(symbol).try_into().unwrap();
        call
    }
}

pub fn parse(log: &str) -> Vec<Value> {
    let lines = log.trim_end_matches(' ').lines();
    lines
        .map(|line| serde_json::from_str(line).expect(line))
        .collect()
}
