//! What a device says of itself. A feature whose functions we lack is reported as absent.

use std::ffi::c_char;

use hip_sys::{hipDeviceAttribute_t as Attribute, hipDeviceProp_tR0600, hipUUID};

use crate::{
    machine::clock,
    processor::Processor,
    runtime::{Device, Profile},
};

pub fn of(profile: &Profile, device: &Device) -> hipDeviceProp_tR0600 {
    let processor = device.processor;
    let (lds, threads) = (
        processor.lds_bytes as usize,
        Processor::MAX_WORKGROUP_SIZE as i32,
    );
    hipDeviceProp_tR0600 {
        name: text(&format!("Software GPU ({})", processor.reported_name())),
        gcnArchName: text(&processor.reported_id()),
        integrated: processor.is_integrated.into(),
        uuid: hipUUID {
            bytes: text(&format!("zluda-sim-{:06}", device.slot)),
        },
        pciBusID: device.slot as i32 + 1,
        major: processor.version().0,
        minor: processor.version().1,
        multiProcessorCount: Processor::MULTIPROCESSORS as i32,
        warpSize: processor.wave_size as i32,
        clockRate: clock::SHADER_KHZ as i32,
        clockInstructionRate: clock::SHADER_KHZ as i32,
        memoryClockRate: clock::SHADER_KHZ as i32,
        memoryBusWidth: 64,
        l2CacheSize: 1 << 20,
        totalGlobalMem: Device::MEMORY_BYTES,
        totalConstMem: i32::MAX as usize,
        memPitch: i32::MAX as usize,
        textureAlignment: 256,
        texturePitchAlignment: 256,
        surfaceAlignment: 256,
        sharedMemPerBlock: lds,
        sharedMemPerBlockOptin: lds,
        sharedMemPerMultiprocessor: lds,
        maxSharedMemoryPerMultiProcessor: lds,
        regsPerBlock: 1 << 16,
        regsPerMultiprocessor: 1 << 16,
        maxThreadsPerBlock: threads,
        maxThreadsDim: [threads; 3],
        maxGridSize: [i32::MAX, 1 << 16, 1 << 16],
        maxThreadsPerMultiProcessor: 2 * threads,
        maxBlocksPerMultiProcessor: 32,
        singleToDoublePrecisionPerfRatio: 2,
        asyncEngineCount: 2,
        deviceOverlap: 1,
        concurrentKernels: 1,
        cooperativeLaunch: profile.cooperative_launch.into(),
        streamPrioritiesSupported: 1,
        unifiedAddressing: 1,
        canMapHostMemory: 1,
        hostRegisterSupported: 1,
        managedMemory: profile.managed_memory.into(),
        concurrentManagedAccess: profile.managed_memory.into(),
        globalL1CacheSupported: 1,
        localL1CacheSupported: 1,
        ..Default::default()
    }
}

pub fn attribute(profile: &Profile, device: &Device, attribute: Attribute) -> Option<i32> {
    let all = of(profile, device);
    Some(match attribute {
        Attribute::hipDeviceAttributeWallClockRate => {
            device.processor.real_time_megahertz as i32 * 1000
        }
        Attribute::hipDeviceAttributeVirtualMemoryManagementSupported => 1,
        Attribute::hipDeviceAttributeCanUseStreamWaitValue
        | Attribute::hipDeviceAttributeImageSupport => 0,
        Attribute::hipDeviceAttributeAsyncEngineCount => all.asyncEngineCount,
        Attribute::hipDeviceAttributeCanMapHostMemory => all.canMapHostMemory,
        Attribute::hipDeviceAttributeCanUseHostPointerForRegisteredMem => {
            all.canUseHostPointerForRegisteredMem
        }
        Attribute::hipDeviceAttributeClockRate => all.clockRate,
        Attribute::hipDeviceAttributeClockInstructionRate => all.clockInstructionRate,
        Attribute::hipDeviceAttributeComputeCapabilityMajor => all.major,
        Attribute::hipDeviceAttributeComputeCapabilityMinor => all.minor,
        Attribute::hipDeviceAttributeComputeMode => all.computeMode,
        Attribute::hipDeviceAttributeComputePreemptionSupported => all.computePreemptionSupported,
        Attribute::hipDeviceAttributeConcurrentKernels => all.concurrentKernels,
        Attribute::hipDeviceAttributeConcurrentManagedAccess => all.concurrentManagedAccess,
        Attribute::hipDeviceAttributeCooperativeLaunch => all.cooperativeLaunch,
        Attribute::hipDeviceAttributeCooperativeMultiDeviceLaunch => {
            all.cooperativeMultiDeviceLaunch
        }
        Attribute::hipDeviceAttributeDirectManagedMemAccessFromHost => {
            all.directManagedMemAccessFromHost
        }
        Attribute::hipDeviceAttributeEccEnabled => all.ECCEnabled,
        Attribute::hipDeviceAttributeHostNativeAtomicSupported => all.hostNativeAtomicSupported,
        Attribute::hipDeviceAttributeHostRegisterSupported => all.hostRegisterSupported,
        Attribute::hipDeviceAttributeIntegrated => all.integrated,
        Attribute::hipDeviceAttributeIsMultiGpuBoard => all.isMultiGpuBoard,
        Attribute::hipDeviceAttributeKernelExecTimeout => all.kernelExecTimeoutEnabled,
        Attribute::hipDeviceAttributeL2CacheSize => all.l2CacheSize,
        Attribute::hipDeviceAttributeManagedMemory => all.managedMemory,
        Attribute::hipDeviceAttributeMaxBlockDimX => all.maxThreadsDim[0],
        Attribute::hipDeviceAttributeMaxBlockDimY => all.maxThreadsDim[1],
        Attribute::hipDeviceAttributeMaxBlockDimZ => all.maxThreadsDim[2],
        Attribute::hipDeviceAttributeMaxGridDimX => all.maxGridSize[0],
        Attribute::hipDeviceAttributeMaxGridDimY => all.maxGridSize[1],
        Attribute::hipDeviceAttributeMaxGridDimZ => all.maxGridSize[2],
        Attribute::hipDeviceAttributeMaxPitch => all.memPitch as i32,
        Attribute::hipDeviceAttributeMaxRegistersPerBlock => all.regsPerBlock,
        Attribute::hipDeviceAttributeMaxRegistersPerMultiprocessor => all.regsPerMultiprocessor,
        Attribute::hipDeviceAttributeMaxSharedMemoryPerBlock => all.sharedMemPerBlock as i32,
        Attribute::hipDeviceAttributeMaxSharedMemoryPerMultiprocessor => {
            all.maxSharedMemoryPerMultiProcessor as i32
        }
        Attribute::hipDeviceAttributeMaxThreadsPerBlock => all.maxThreadsPerBlock,
        Attribute::hipDeviceAttributeMaxThreadsPerMultiProcessor => all.maxThreadsPerMultiProcessor,
        Attribute::hipDeviceAttributeMemoryBusWidth => all.memoryBusWidth,
        Attribute::hipDeviceAttributeMemoryClockRate => all.memoryClockRate,
        Attribute::hipDeviceAttributeMemoryPoolsSupported => all.memoryPoolsSupported,
        Attribute::hipDeviceAttributeMultiprocessorCount => all.multiProcessorCount,
        Attribute::hipDeviceAttributePageableMemoryAccess => all.pageableMemoryAccess,
        Attribute::hipDeviceAttributePciBusId => all.pciBusID,
        Attribute::hipDeviceAttributePciDeviceId => all.pciDeviceID,
        Attribute::hipDeviceAttributePciDomainId => all.pciDomainID,
        Attribute::hipDeviceAttributeStreamPrioritiesSupported => all.streamPrioritiesSupported,
        Attribute::hipDeviceAttributeTextureAlignment => all.textureAlignment as i32,
        Attribute::hipDeviceAttributeTexturePitchAlignment => all.texturePitchAlignment as i32,
        Attribute::hipDeviceAttributeTotalConstantMemory => all.totalConstMem as i32,
        Attribute::hipDeviceAttributeUnifiedAddressing => all.unifiedAddressing,
        Attribute::hipDeviceAttributeWarpSize => all.warpSize,
        _ => return None,
    })
}

/// `value`, padded with NULs.
fn text<const SIZE: usize>(value: &str) -> [c_char; SIZE] {
    std::array::from_fn(|index| {
        value
            .as_bytes()
            .get(index)
            .map_or(0, |&byte| byte as c_char)
    })
}
