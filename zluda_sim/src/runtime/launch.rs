//! Checks a launch as HIP does, and queues it.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use hip_sys::hipError_t;

use super::{
    Arguments, Error, Function, Profile, Result, Runtime, Stream,
    arguments::{ARGUMENTS_ADDRESS, PACKET_ADDRESS},
    reporting::Reporter,
};
use crate::{
    memory::{Buffer, Kind, Region},
    processor::Processor,
    schedule::{self, Dispatch},
};

#[derive(Clone, Copy)]
pub struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_lds_bytes: u32,
}

impl Function {
    pub fn launch(
        self: Arc<Self>,
        runtime: &'static Runtime,
        stream: &Stream,
        shape: Shape,
        arguments: &Arguments,
    ) -> Result<()> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let ordinals = [stream.device, runtime.current_device()].map(|device| device.ordinal);
        if ordinals != [self.device.ordinal; 2] {
            let reason = "its module, the stream and the thread are not all on one device";
            return Err(self.refusal(hipError_t::hipErrorInvalidHandle, reason));
        }
        self.check_shape(shape)?;
        let lds_bytes = match self.lds_bytes(shape) {
            // Each part fits, so the launch is accepted, and its queue faults.
            Err(error)
                if !runtime.profile.checks_lds_sum
                    && shape.dynamic_lds_bytes.max(self.code.descriptor.lds_bytes)
                        <= self.device.processor.lds_bytes =>
            {
                return stream.submit(|| Err(error)).map(drop);
            }
            bytes => bytes?,
        };
        let scratch_bytes = self.scratch_bytes(runtime.profile)?;
        let dispatch = Dispatch {
            code: self.code.clone(),
            grid: shape.grid,
            workgroup_size: shape.block,
            lds_bytes,
            scratch_bytes,
            packet: read_only(
                PACKET_ADDRESS,
                &self.packet(shape, lds_bytes, scratch_bytes),
            )?,
            arguments: read_only(ARGUMENTS_ADDRESS, &self.argument_segment(shape, arguments)?)?,
            accessor: self.device.accessor(),
            tally: crate::tally::chosen(),
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
        };
        stream
            .submit(move || self.run(runtime, &dispatch))
            .map(drop)
    }

    pub(super) fn refusal(&self, code: hipError_t, reason: impl std::fmt::Display) -> Error {
        Error::explained(
            code,
            format_args!("cannot launch `{}`: {reason}", self.metadata.name),
        )
    }

    pub(super) fn invalid(&self, reason: impl std::fmt::Display) -> Error {
        self.refusal(hipError_t::hipErrorInvalidValue, reason)
    }

    fn check_shape(&self, Shape { grid, block, .. }: Shape) -> Result<()> {
        let threads = block
            .iter()
            .fold(1, |product: u32, &size| product.saturating_mul(size));
        let bound = self
            .metadata
            .max_workgroup_size
            .min(Processor::MAX_WORKGROUP_SIZE);
        if threads == 0 || grid.contains(&0) {
            Err(self.invalid("its grid or block is empty"))
        } else if threads > bound {
            Err(self.invalid(format_args!(
                "a block of {block:?} is above its bound of {bound}"
            )))
        } else if self
            .metadata
            .required_workgroup_size
            .is_some_and(|required| required != block)
        {
            Err(self.invalid(format_args!(
                "a block of {block:?} is not the one it requires"
            )))
        } else if grid
            .iter()
            .zip(block)
            .any(|(blocks, size)| blocks.checked_mul(size).is_none())
        {
            Err(self.invalid("grid × block does not fit 32 bits"))
        } else {
            Ok(())
        }
    }

    /// A cooperative launch needs room for all its workgroups at once.
    pub fn check_residency(&self, shape: Shape) -> Result<()> {
        self.check_shape(shape)?;
        let limits = &self.device.processor.multiprocessor;
        let waves = shape
            .block
            .iter()
            .product::<u32>()
            .div_ceil(self.device.processor.wave_size);
        // HIP counts only the LDS that one workgroup can have, which on RDNA is half.
        let by_lds = self.device.processor.lds_bytes / self.lds_bytes(shape)?.max(1);
        let each = by_lds.min(limits.simds * limits.waves_per_simd / waves);
        let workgroups = shape.grid.into_iter().fold(1, u32::saturating_mul);
        if workgroups > each * Processor::MULTIPROCESSORS {
            let reason = "its workgroups cannot all be resident";
            return Err(self.refusal(hipError_t::hipErrorCooperativeLaunchTooLarge, reason));
        }
        Ok(())
    }

    fn lds_bytes(&self, shape: Shape) -> Result<u32> {
        let bytes = self
            .code
            .descriptor
            .lds_bytes
            .saturating_add(shape.dynamic_lds_bytes);
        let limit = self.device.processor.lds_bytes;
        if bytes > limit {
            return Err(self.invalid(format_args!("it needs {bytes} bytes of LDS, of {limit}")));
        }
        Ok(bytes)
    }

    /// A dynamic stack gets the larger of its frame and the limit, not their sum.
    fn scratch_bytes(&self, profile: &Profile) -> Result<u32> {
        let descriptor = &self.code.descriptor;
        let bytes = if self.metadata.uses_dynamic_stack {
            let asked = descriptor.scratch_bytes.max(self.device.stack_limit());
            profile.stack_cut.map_or(asked, |cut| asked.min(cut))
        } else {
            descriptor.scratch_bytes
        };
        let limit = self.device.processor.scratch_bytes;
        if bytes > limit {
            return Err(self.invalid(format_args!(
                "it needs {bytes} bytes of scratch, of {limit}"
            )));
        }
        Ok(if descriptor.has_scratch { bytes } else { 0 })
    }

    fn run(&self, runtime: &Runtime, dispatch: &Dispatch) -> Result<()> {
        let reporter = Reporter::new(runtime, self, dispatch);
        let cancelled = || runtime.check_health().is_err();
        let outcome = schedule::run(dispatch, &runtime.space, &cancelled, &|it| {
            reporter.found(it)
        });
        reporter.report_repeats();
        let totals = outcome.map_err(|failure| reporter.failed(failure))?;
        let mut counters = runtime.counters.lock();
        counters.kernels += 1;
        counters.waves = counters.waves.saturating_add(totals.waves);
        counters.wave_instructions += totals.instructions;
        counters.compare_and_swaps = crate::isa::compare_and_swaps();
        Ok(())
    }
}

fn read_only(address: u64, bytes: &[u8]) -> Result<Arc<Region>> {
    let storage = Buffer::copy_for(address, bytes).ok_or(Error::OUT_OF_MEMORY)?;
    Ok(Arc::new(Region::new(
        address,
        storage,
        Kind::Runtime { writable: false },
    )))
}
