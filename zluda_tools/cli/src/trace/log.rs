//! One process's log, read a line at a time.

use std::{
    collections::BTreeMap,
    fmt,
    fs::File,
    io::{self, BufRead, BufReader, Read, Write},
    iter,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;

const FORMAT: &str = "zluda_dump";
const FORMAT_VERSION: u32 = 1;
/// Far more than the tracer writes.
const MAX_LINE_BYTES: u64 = 64 << 20;

pub struct Log {
    path: PathBuf,
    pub header: Header,
}

/// What the first line has in every version.
#[derive(Deserialize)]
struct Format {
    format: String,
    format_version: u32,
}

#[derive(Deserialize)]
pub struct Header {
    pub pid: u32,
    pub program: String,
    pub driver: String,
    pub unix_microseconds: u64,
}

/// A call, or a message of the driver's. Times are in nanoseconds.
#[derive(Deserialize, Serialize)]
pub struct Record {
    #[serde(skip_serializing)]
    pub thread: u32,
    #[serde(skip_serializing)]
    pub time: u64,
    #[serde(skip_serializing)]
    id: Option<u64>,
    #[serde(skip_serializing)]
    pub call: Option<String>,
    /// A call that never returned has none, and no result.
    #[serde(skip_serializing)]
    pub duration: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kernel: Option<String>,
    #[serde(default, skip_serializing_if = "Members::is_empty")]
    pub args: Members,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Box<RawValue>>,
    #[serde(default, skip_serializing_if = "Members::is_empty")]
    pub out: Members,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// An object's members, in their order.
#[derive(Default)]
pub struct Members(pub Vec<(String, Box<RawValue>)>);

impl Log {
    pub fn open(path: &Path) -> Result<Self> {
        let first = lines(path)?.next().transpose()?.unwrap_or_default();
        let not_a_log = || format!("{path:?} is no log of zluda_dump");
        let Format {
            format,
            format_version,
        } = serde_json::from_slice(&first)
            .ok()
            .with_context(not_a_log)?;
        ensure!(format == FORMAT, not_a_log());
        ensure!(
            format_version == FORMAT_VERSION,
            "{path:?} has version {format_version} of the format, and this program reads only {FORMAT_VERSION}"
        );
        Ok(Self {
            path: path.to_owned(),
            header: serde_json::from_slice(&first)
                .ok()
                .with_context(not_a_log)?,
        })
    }

    /// Visits each call once: as it returned, or else at the end.
    pub fn visit(&self, mut visit: impl FnMut(&Record) -> Result<()>) -> Result<()> {
        let mut running = BTreeMap::new();
        for (line, number) in lines(&self.path)?.zip(1..).skip(1) {
            let line = line?;
            // The spaces that a crash leaves.
            if line.trim_ascii().is_empty() {
                continue;
            }
            match serde_json::from_slice::<Record>(&line) {
                Ok(call) if call.never_returned() => _ = running.insert(call.id, call),
                Ok(record) => {
                    running.remove(&record.id);
                    visit(&record)?;
                }
                Err(_) => {
                    _ = writeln!(
                        io::stderr(),
                        "zluda: line {number} of {:?} is damaged",
                        self.path
                    )
                }
            }
        }
        running.values().try_for_each(visit)
    }
}

fn lines(path: &Path) -> Result<impl Iterator<Item = Result<Vec<u8>>>> {
    let unreadable = move || format!("cannot read {path:?}");
    let mut file = BufReader::new(File::open(path).with_context(unreadable)?);
    Ok(iter::from_fn(move || {
        read_line(&mut file).with_context(unreadable).transpose()
    }))
}

fn read_line(file: &mut impl BufRead) -> Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    let length = file.take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? as u64;
    ensure!(
        length < MAX_LINE_BYTES,
        "a line has {} MiB or more",
        MAX_LINE_BYTES >> 20
    );
    Ok((length > 0).then_some(line))
}

impl Record {
    pub fn never_returned(&self) -> bool {
        self.call.is_some() && self.result.is_none()
    }

    /// Programs poll for "not ready", which is no failure.
    pub fn is_success(&self) -> bool {
        let result = self.result.as_deref().map(RawValue::get);
        matches!(
            result,
            Some(r#""CUDA_SUCCESS""# | r#""CUDA_ERROR_NOT_READY""#)
        )
    }
}

impl Members {
    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Serialize for Members {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl<'de> Deserialize<'de> for Members {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Members {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut object: A) -> Result<Self, A::Error> {
        while let Some(member) = object.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
