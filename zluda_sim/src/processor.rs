//! The processor of a device: any in the table of targets.

use std::ops::Deref;

use llvm_zluda::{Target, TargetId};

#[derive(Clone, Copy, Debug)]
pub struct Processor {
    pub id: TargetId,
}

impl Processor {
    /// Few, since programs that size their work by this number then finish sooner.
    pub const MULTIPROCESSORS: u32 = 8;
    pub const MAX_WORKGROUP_SIZE: u32 = 1024;

    /// The major and the minor number. In a name, they stand before the digit of the stepping.
    pub fn version(&self) -> (i32, i32) {
        let digits = &self.name["gfx".len()..self.name.len() - 1];
        let number: i32 = digits.parse().unwrap_or(0);
        (number / 10, number % 10)
    }

    /// Whether AMD's loader takes a code object that has these ELF flags.
    pub fn loads(&self, flags: u32) -> bool {
        // A feature's field is 2 if the code needs it off, and 3 if it needs it on.
        let suits = |shift: u32, setting: Option<bool>| match (flags >> shift) & 3 {
            field @ (2 | 3) => setting == Some(field == 3),
            _ => true,
        };
        flags as u8 == self.elf_machine && suits(8, self.id.xnack) && suits(10, self.id.sramecc)
    }
}

impl Deref for Processor {
    type Target = Target;

    fn deref(&self) -> &Target {
        self.id.target
    }
}
