//! Steps, and the straight-line blocks that they form.

use crate::{
    architecture::Architecture,
    float::Mode,
    machine::{Allocation, Fault, RegisterSet, RegisterSpan, Sreg, Wave},
    memory::Bus,
};

pub type Stepped = Result<(), Box<Fault>>;

/// The body of a step.
pub trait Action: Fn(&mut Wave, &mut Bus) -> Stepped + Send + Sync + 'static {}
impl<F: Fn(&mut Wave, &mut Bus) -> Stepped + Send + Sync + 'static> Action for F {}

pub struct Step(Box<dyn Action>);

impl Step {
    pub fn new(action: impl Action) -> Self {
        Self(Box::new(action))
    }

    /// Compiles `action` twice, and picks the form for this host. The action must be
    /// `#[inline(always)]`, or both forms share the portable code.
    pub fn vectorised(action: impl Action) -> Self {
        #[cfg(target_arch = "x86_64")]
        if crate::host::has_wide_simd() {
            #[target_feature(enable = "avx2,fma,popcnt")]
            fn wide(action: impl Action) -> Step {
                // A closure has the features of the function that it is written in.
                Step::new(move |wave, bus| action(wave, bus))
            }
            // SAFETY: the host has these features.
            return unsafe { wide(action) };
        }
        Self::new(action)
    }
}

/// What a wave does after a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Continue,
    Barrier,
    Sleep,
    End,
}

/// An instruction that treats each lane apart is translated once for each half of a wave of 64.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    Only,
    Lower,
    Upper,
}

impl Pass {
    /// 1 for the upper half, and else 0.
    pub fn half(self) -> u8 {
        u8::from(self == Self::Upper)
    }
}

/// The operands of a move to whose numbers an index is added.
#[derive(Clone, Copy)]
pub struct Indexing {
    pub source: bool,
    pub destination: bool,
}

pub struct Block {
    /// Each with the address of its instruction.
    steps: Box<[(Step, u64)]>,
    end: u64,
    pub mode: Mode,
    pub flow: Flow,
    pub instructions: u32,
    /// The vector registers that a wave needs to run the block.
    needs: Allocation,
}

impl Block {
    /// Leaves the wave at the next block. A fault comes with the address of its instruction.
    #[inline]
    pub fn run(&self, wave: &mut Wave, bus: &mut Bus) -> Result<(), (Box<Fault>, u64)> {
        let (needs, has) = (self.needs, wave.allocation());
        for (kind, needed, allocated) in [
            ('v', needs.vgprs, has.vgprs),
            ('a', needs.accumulators, has.accumulators),
        ] {
            if needed > allocated {
                let used = needed - 1;
                return Err((
                    Fault::UnallocatedRegister {
                        kind,
                        used,
                        allocated,
                    }
                    .into(),
                    wave.pc,
                ));
            }
        }
        wave.pc = self.end;
        for (step, address) in &self.steps {
            step.0(wave, bus).map_err(|fault| match *fault {
                Fault::NotWaitedFor { reader, .. } => (fault, reader),
                _ => (fault, *address),
            })?;
        }
        Ok(())
    }
}

pub struct BlockBuilder {
    pub architecture: &'static Architecture,
    steps: Vec<(Step, u64)>,
    entry_mode: Mode,
    instructions: u32,
    pub needs: Allocation,
    /// The reads since the scoreboard last changed, each with its instruction.
    unchecked: Vec<(RegisterSpan, u64)>,
    /// Where the current instruction starts and ends.
    pub address: u64,
    pub next: u64,
    /// The mode at the current instruction.
    pub mode: Mode,
    /// The lanes that the current steps are for.
    pub pass: Pass,
    /// Where [`Sreg::POSTPONED`] belongs once both halves have run.
    pub postponed_mask: Option<Sreg>,
    /// Set while M0 is added to the numbers of vector registers.
    pub indexing: Option<Indexing>,
    /// Set by the instruction that ends the block.
    pub flow: Option<Flow>,
}

impl BlockBuilder {
    pub fn new(architecture: &'static Architecture, address: u64, mode: Mode) -> Self {
        Self {
            architecture,
            steps: Vec::new(),
            entry_mode: mode,
            instructions: 0,
            needs: Allocation::default(),
            pass: Pass::Only,
            postponed_mask: None,
            indexing: None,
            unchecked: Vec::new(),
            address,
            next: address,
            mode,
            flow: None,
        }
    }

    /// Adds the instruction of `size` bytes whose steps `translate` pushes. If that fails, the
    /// block ends in the fault, so that only a wave which gets there meets it.
    pub fn instruction(
        &mut self,
        size: u64,
        translate: impl FnOnce(&mut Self) -> Result<(), Fault>,
    ) {
        (self.address, self.next) = (self.next, self.next + size);
        self.instructions += 1;
        let steps = self.steps.len();
        let outcome = translate(self).and_then(|()| match (self.flow, self.indexing) {
            (Some(_), Some(_)) => Err(Fault::Unsupported(
                "the software GPU cannot branch while it indexes registers".into(),
            )),
            _ => Ok(()),
        });
        if let Err(fault) = outcome {
            self.steps.truncate(steps);
            self.fail(fault);
        }
    }

    pub fn push(&mut self, step: Step) {
        self.steps.push((step, self.address));
    }

    pub fn fail(&mut self, fault: Fault) {
        self.push(Step::new(move |_, _| Err(fault.clone().into())));
        self.flow = Some(Flow::End);
    }

    pub fn reads(&mut self, span: RegisterSpan) {
        self.unchecked.push((span, self.address));
    }

    /// Holds the reads so far against the scoreboard, in one step. It must come before any step
    /// that changes the scoreboard, and before one that could fault on a value read too early.
    pub fn check_reads(&mut self) {
        let reads = std::mem::take(&mut self.unchecked);
        if reads.is_empty() {
            return;
        }
        let registers = RegisterSet::of(reads.iter().map(|&(span, _)| span));
        self.push(Step::new(move |wave, _| {
            let Some(load) = wave.scoreboard.load_into(&registers) else {
                return Ok(());
            };
            match reads.iter().find(|(span, _)| span.overlaps(load)) {
                Some(&(span, reader)) => Err(Fault::NotWaitedFor {
                    register: span.to_string(),
                    reader,
                }
                .into()),
                None => Ok(()),
            }
        }));
    }

    pub fn finish(mut self, flow: Flow) -> Block {
        self.check_reads();
        Block {
            steps: self.steps.into(),
            end: self.next,
            mode: self.entry_mode,
            flow,
            instructions: self.instructions,
            needs: self.needs,
        }
    }
}
