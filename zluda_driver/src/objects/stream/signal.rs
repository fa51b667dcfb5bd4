//! Waiting for a word of memory in a stream, and writing one.
//!
//! These are small kernels, as they are in HIP. They are our own because CUDA's comparison is
//! cyclic and HIP's is not, and because HIP has its functions only on some devices.

use std::ffi::CStr;
use std::sync::Arc;

use cuda_sys::*;
use parking_lot::Mutex;

use super::Stream;
use crate::error::{Error, Result, require, require_flags};
use crate::hip::Shape;
use crate::objects::code::library::Library;
use crate::objects::code::program::{Demands, Program};
use crate::objects::launch::{Arguments, Launch};
use crate::objects::memory::{MemoryKind, Pointer};

#[derive(Clone, Copy)]
pub enum Word {
    Narrow(u32),
    Wide(u64),
}

#[derive(Clone, Copy)]
pub struct Signal {
    kernel: &'static CStr,
    parameters: Parameters,
}

/// As the kernels declare them.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Parameters {
    address: u64,
    value: u64,
    wide: u32,
    condition: u32,
}

impl Signal {
    pub fn wait(address: u64, value: Word, flags: u32) -> Result<Self> {
        require_flags(
            flags,
            CU_STREAM_WAIT_VALUE_NOR.0 | CU_STREAM_WAIT_VALUE_FLUSH.0,
        )?;
        if flags & CU_STREAM_WAIT_VALUE_FLUSH.0 != 0 {
            return Err(Error::unsupported("flushing remote writes"));
        }
        let parameters = Parameters {
            condition: flags,
            ..Parameters::new(address, value)?
        };
        Ok(Self {
            kernel: c"wait",
            parameters,
        })
    }

    /// The write always follows a barrier, which the one flag only allows us to leave out.
    pub fn write(address: u64, value: Word, flags: u32) -> Result<Self> {
        require_flags(flags, CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER.0)?;
        Ok(Self {
            kernel: c"write",
            parameters: Parameters::new(address, value)?,
        })
    }

    pub fn barrier(flags: u32) -> Result<Self> {
        require_flags(flags, CU_STREAM_MEMORY_BARRIER_TYPE_GPU.0)?;
        Ok(Self {
            kernel: c"fence",
            parameters: Parameters::default(),
        })
    }

    pub(in crate::objects) fn describe(&self) -> CUstreamBatchMemOpParams {
        let Parameters {
            address,
            value,
            wide,
            condition,
        } = self.parameters;
        let mut raw = CUstreamBatchMemOpParams::default();
        // A write has the layout of a wait.
        raw.waitValue.operation = match (self.kernel.to_bytes(), wide) {
            (b"wait", 0) => CU_STREAM_MEM_OP_WAIT_VALUE_32,
            (b"wait", _) => CU_STREAM_MEM_OP_WAIT_VALUE_64,
            (b"write", 0) => CU_STREAM_MEM_OP_WRITE_VALUE_32,
            (b"write", _) => CU_STREAM_MEM_OP_WRITE_VALUE_64,
            _ => CU_STREAM_MEM_OP_BARRIER,
        };
        raw.waitValue.address = address;
        raw.waitValue.__bindgen_anon_1.value64 = value;
        raw.waitValue.flags = condition;
        raw
    }

    /// For a graph, which repeats the operation long after its check. A barrier has no word.
    pub(in crate::objects) fn require_present(&self) -> Result {
        match self.parameters {
            Parameters { address: 0, .. } => Ok(()),
            Parameters { address, wide, .. } => Pointer::get(address)?.require_room(4 << wide),
        }
    }

    pub(super) fn run(&self, stream: &Stream) -> Result {
        let function = kernels()?
            .module_in(stream.context)?
            .function(self.kernel)?
            .borrow()?;
        let shape = Shape {
            grid: [1; 3],
            block: [1; 3],
            dynamic_shared_bytes: 0,
            cooperative: false,
        };
        let start = (&raw const self.parameters).cast_mut().cast();
        let arguments = Arguments::Packed {
            start,
            size: size_of::<Parameters>(),
        };
        // SAFETY: The arguments have that size, and outlive the launch.
        let launch = unsafe { Launch::new(&function, shape, arguments) }?;
        let context = stream.context.borrow()?;
        launch.run(stream, &context, &context.runtime())
    }
}

impl Parameters {
    fn new(address: u64, value: Word) -> Result<Self> {
        let (value, size) = match value {
            Word::Narrow(value) => (value.into(), 4),
            Word::Wide(value) => (value, 8),
        };
        require(
            address.is_multiple_of(size as u64),
            "the word is not aligned",
        )?;
        let pointer = Pointer::get(address)?;
        pointer.require_room(size)?;
        require(
            pointer.allocation.kind != MemoryKind::Managed,
            "the word is in managed memory",
        )?;
        Ok(Self {
            address: pointer.device_address(),
            value,
            wide: (size == 8).into(),
            condition: 0,
        })
    }
}

fn kernels() -> Result<Arc<Library>> {
    static KERNELS: Mutex<Option<Arc<Library>>> = Mutex::new(None);
    let mut kernels = KERNELS.lock();
    if let Some(library) = &*kernels {
        return Ok(library.clone());
    }
    let image = zluda_jit::Image::from_bytes(include_bytes!("signal.ptx"));
    let program = Program::load(&image, None, Demands::default())?;
    Ok(kernels.insert(Library::new(program)).clone())
}
