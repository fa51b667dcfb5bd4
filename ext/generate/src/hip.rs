//! The part of HIP that the driver uses. Every name here exists, with the same type, in HIP 6 and 7.

use std::path::Path;

use anyhow::Result;
use bindgen::callbacks::{IntKind, ParseCallbacks};

const FUNCTIONS: &[&str] = &[
    "hip(Init|RuntimeGetVersion|GetErrorName|GetErrorString)",
    "hip(GetDeviceCount|SetDevice|GetDevice|GetDevicePropertiesR0600)",
    "hipDevice(GetAttribute|Synchronize|GetLimit|SetLimit|GetStreamPriorityRange)",
    "hip(MemGetInfo|MemGetAddressRange|Malloc|MallocManaged|Free)",
    "hipHost(Malloc|Free|Register|Unregister|GetDevicePointer)",
    "hipDevice(CanAccessPeer|EnablePeerAccess)",
    "hipMem(AddressReserve|AddressFree|Create|Release|Map|Unmap|SetAccess)",
    "hipMem(ExportTo|ImportFrom)ShareableHandle",
    "hipIpc((Get|Open)(Mem|Event)Handle|CloseMemHandle)",
    "hipMemcpy(Async|2DAsync)?",
    "hipMemsetD(8|16|32)Async",
    "hipStream(CreateWithFlags|CreateWithPriority|Destroy|Query|Synchronize|WaitEvent)",
    "hipLaunchHostFunc",
    "hipEvent(CreateWithFlags|Destroy|Record|Query|Synchronize|ElapsedTime)",
    "hipModule(LoadData|Unload|GetFunction|LaunchKernel|LaunchCooperativeKernel)",
    "hipFuncGetAttribute",
];

const FLAGS: &[&str] = &[
    "hipStream(Default|NonBlocking)",
    "hipEvent(Default|BlockingSync|DisableTiming|Interprocess)",
    "hipIpcMemLazyEnablePeerAccess",
    "hipHostMalloc(Default|Portable|Mapped|WriteCombined|Coherent|NonCoherent)",
    "hipHostRegister(Default|Portable|Mapped)",
    "hipMemAttach(Global|Host)",
];

pub fn generate(include: &Path) -> Result<()> {
    let bindings = crate::builder(include)
        .header_contents("hip.h", "#include <hip/hip_runtime_api.h>")
        .clang_arg("-D__HIP_PLATFORM_AMD__")
        .allowlist_function(FUNCTIONS.join("|"))
        .allowlist_var(FLAGS.join("|"))
        .parse_callbacks(Box::new(UnsignedFlags))
        // A newer runtime may return values that these headers do not name.
        .default_enum_style(bindgen::EnumVariation::NewType {
            is_bitfield: false,
            is_global: false,
        })
        .must_use_type("hipError_t")
        .dynamic_library_name("Hip")
        .dynamic_link_require_all(true)
        .generate()?;
    // bindgen writes for libloading 0.8, whose paths had another bound.
    let text = bindings
        .to_string()
        .replace("AsRef<::std::ffi::OsStr>", "::libloading::AsFilename")
        // For the software GPU's own functions, in `sim.rs`.
        .replace("    __library: ", "    pub(crate) __library: ");
    crate::write("hip-sys/src/bindings.rs", &text)
}

#[derive(Debug)]
struct UnsignedFlags;

impl ParseCallbacks for UnsignedFlags {
    fn int_macro(&self, _name: &str, _value: i64) -> Option<IntKind> {
        Some(IntKind::UInt)
    }
}
