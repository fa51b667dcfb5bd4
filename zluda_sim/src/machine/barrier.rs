//! A wave's place at its workgroup's barrier.

use super::Fault;

/// A wave signals, the last signal lets all waves pass, and each then waits. Before RDNA 4, one
/// instruction both signals and waits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Barrier {
    Away,
    Signalled,
    /// All waves have signalled, but this one has not finished its wait.
    Passable,
}

impl Barrier {
    pub fn signal(&mut self) -> Result<(), Fault> {
        if *self != Self::Away {
            return Err(Fault::BadBarrier(
                "signals the barrier again without a wait",
            ));
        }
        *self = Self::Signalled;
        Ok(())
    }

    pub fn begin_wait(self) -> Result<(), Fault> {
        if self == Self::Away {
            return Err(Fault::BadBarrier(
                "waits at a barrier that it has not signalled",
            ));
        }
        Ok(())
    }
}
