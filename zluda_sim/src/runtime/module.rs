//! Loaded code objects and their kernels.

use std::{hash::BuildHasher, sync::Arc};

use hip_sys::hipError_t;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Device, Error, Result, Runtime};
use crate::{
    isa::Program,
    loader::{CodeObject, KernelMetadata, LoadError},
    memory::{AddressSpace, Buffer, Kind, Region},
    schedule::KernelCode,
};

pub struct Module {
    device: &'static Device,
    /// HIP keeps the program's pointer, not a copy. The hash tells whether the program knows.
    image: &'static [u8],
    image_hash: u64,
    /// Handles, by name.
    functions: FxHashMap<String, usize>,
}

pub struct Function {
    pub device: &'static Device,
    pub metadata: KernelMetadata,
    pub code: Arc<KernelCode>,
    pub(super) descriptor_address: u64,
    pub(super) handle: usize,
    _mapping: Arc<Mapping>,
}

/// A module's segments, which stay in the address space while one of its kernels may run.
struct Mapping {
    space: &'static AddressSpace,
    addresses: Vec<u64>,
}

impl Drop for Mapping {
    fn drop(&mut self) {
        for &address in &self.addresses {
            self.space.remove(address);
        }
    }
}

impl From<LoadError> for Error {
    fn from(error: LoadError) -> Self {
        let code = match error {
            LoadError::OtherProcessor(_) => hipError_t::hipErrorNoBinaryForGpu,
            _ => hipError_t::hipErrorInvalidImage,
        };
        Self::explained(code, format_args!("cannot load the code object: {error}"))
    }
}

impl Module {
    /// Loads `image` on the current device.
    pub fn load(runtime: &'static Runtime, image: &'static [u8]) -> Result<Self> {
        let device = runtime.current_device();
        let mut object = CodeObject::parse(image, &device.processor)?;
        let base = runtime
            .space
            .reserve(object.size())
            .ok_or(Error::OUT_OF_MEMORY)?;
        object.relocate(base)?;

        let mut mapping = Mapping {
            space: &runtime.space,
            addresses: Vec::new(),
        };
        for segment in object
            .segments
            .iter()
            .filter(|segment| !segment.bytes.is_empty())
        {
            let address = base + segment.address;
            let storage = Buffer::copy_for(address, &segment.bytes).ok_or(Error::OUT_OF_MEMORY)?;
            runtime.space.insert(Region::new(
                address,
                storage,
                Kind::Runtime {
                    writable: segment.writable,
                },
            ));
            mapping.addresses.push(address);
        }
        let text = object.segments.iter().find(|segment| segment.executable);
        let (address, code) = text.map_or((0, &[][..]), |text| (text.address, &text.bytes));
        let program = Arc::new(Program::new(
            base + address,
            code,
            object.architecture,
            device.disassembler()?,
        ));

        let mapping = Arc::new(mapping);
        let mut functions = Vec::new();
        for kernel in object.kernels {
            let descriptor_address = base + kernel.descriptor_address;
            let entry = descriptor_address.wrapping_add_signed(kernel.descriptor.entry_offset);
            if !program.holds(entry) || !entry.is_multiple_of(256) {
                let reason = format!(
                    "`{}` does not start at 256-byte aligned code",
                    kernel.metadata.name
                );
                return Err(LoadError::Rule(reason).into());
            }
            functions.push(Function {
                device,
                metadata: kernel.metadata,
                code: Arc::new(KernelCode {
                    program: program.clone(),
                    descriptor: kernel.descriptor,
                    entry,
                }),
                descriptor_address,
                handle: 0,
                _mapping: mapping.clone(),
            });
        }
        let register = |function: Function| {
            (
                function.metadata.name.clone(),
                (runtime.functions).insert_with(|handle| Function { handle, ..function }.into()),
            )
        };
        let functions = functions.into_iter().map(register).collect();
        Ok(Self {
            device,
            image,
            image_hash: FxBuildHasher.hash_one(image),
            functions,
        })
    }

    pub fn function(&self, runtime: &Runtime, name: &str) -> Result<usize> {
        if runtime.current_device().ordinal != self.device.ordinal {
            let reason =
                "a function is looked up while its device is not current, which aborts HIP 6";
            let error = Error::explained(hipError_t::hipErrorInvalidDevice, reason);
            return Err(runtime.profile.survive(error));
        }
        self.check_image()?;
        Ok(*self
            .functions
            .get(name)
            .ok_or(hipError_t::hipErrorNotFound)?)
    }

    pub fn unload(&self, runtime: &Runtime) -> Result<()> {
        for &handle in self.functions.values() {
            runtime.functions.remove(handle)?;
        }
        self.check_image()
    }

    fn check_image(&self) -> Result<()> {
        if FxBuildHasher.hash_one(self.image) != self.image_hash {
            let reason =
                "a module's image has changed, but HIP needs it until the module is unloaded";
            return Err(Error::explained(hipError_t::hipErrorInvalidImage, reason));
        }
        Ok(())
    }
}
