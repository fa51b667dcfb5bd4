//! What a lane asks of memory.

use std::fmt;

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub bytes: u32,
    pub intent: Intent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    Read,
    Write,
    /// An atomic. Only those that PCIe has (integer add, exchange and compare-and-swap) reach
    /// fine-grained memory.
    Update {
        crosses_pcie: bool,
    },
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match self.intent {
            Intent::Read => "reads",
            Intent::Write => "writes",
            Intent::Update { .. } => "updates",
        };
        write!(f, "{verb} {} bytes", self.bytes)
    }
}
