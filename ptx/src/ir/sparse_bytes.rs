//! The first contents of a variable, which may be a few bytes in gigabytes of zeros.

/// Fewer zeros than this are cheaper to hold than another run.
const LEAST_GAP: u64 = 256;

/// Bytes that are zero wherever no run covers them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SparseBytes {
    /// In ascending order of offset.
    runs: Vec<Run>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub offset: u64,
    pub bytes: Vec<u8>,
}

impl Run {
    pub fn end(&self) -> u64 {
        self.offset + self.bytes.len() as u64
    }
}

impl SparseBytes {
    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    pub fn into_runs(self) -> Vec<Run> {
        self.runs
    }

    /// `offset` lies past all that came before.
    pub(crate) fn append(&mut self, offset: u64, bytes: &[u8]) {
        match self.runs.last_mut() {
            Some(last) if offset < last.end() + LEAST_GAP => {
                last.bytes.resize((offset - last.offset) as usize, 0);
                last.bytes.extend_from_slice(bytes);
            }
            _ => self.runs.push(Run {
                offset,
                bytes: bytes.to_vec(),
            }),
        }
    }

    /// Replaces bytes that were appended together.
    pub fn overwrite(&mut self, offset: u64, bytes: &[u8]) {
        let index = self.runs.partition_point(|run| run.end() <= offset);
        let run = &mut self.runs[index];
        run.bytes[(offset - run.offset) as usize..][..bytes.len()].copy_from_slice(bytes);
    }
}
