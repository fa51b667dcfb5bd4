//! The processor of a device: any in the table of targets, or one that only has a name.

use std::ops::Deref;

use llvm_zluda::{Target, TargetId};

#[derive(Clone, Copy, Debug)]
pub struct Processor {
    pub id: TargetId,
    /// The name of a GPU that the table lacks, for which `id` stands in.
    foreign: Option<&'static str>,
}

impl Processor {
    /// Few, since programs that size their work by this number then finish sooner.
    pub const MULTIPROCESSORS: u32 = 8;
    pub const MAX_WORKGROUP_SIZE: u32 = 1024;

    /// A GPU that the table lacks is like its oldest, which loads no code. That shows how a program
    /// takes a machine with such a GPU in it.
    pub fn named(name: &str) -> Option<Self> {
        if let Some(id) = TargetId::parse(name) {
            return Some(Self { id, foreign: None });
        }
        (name.starts_with("gfx") && name.len() >= "gfx600".len()).then_some(())?;
        Some(Self {
            id: TargetId::parse(Target::all().next()?.name)?,
            foreign: Some(name.to_owned().leak()),
        })
    }

    pub fn reported_name(&self) -> &'static str {
        self.foreign.unwrap_or(self.id.target.name)
    }

    /// The name with its settings.
    pub fn reported_id(&self) -> String {
        self.foreign
            .map_or_else(|| self.id.to_string(), str::to_owned)
    }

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
