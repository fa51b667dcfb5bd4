//! A device's attributes: HIP's answers about the hardware, and ours about the features.

use cuda_sys::*;

use super::*;
use crate::error::{Error, Result};
use crate::objects::memory::pool::Sharing;
use crate::os;

impl Device {
    pub fn attribute(&self, attribute: CUdevice_attribute) -> Result<i32> {
        if let Some(limit) = crate::objects::texture::limit(attribute) {
            return Ok(int(limit));
        }
        let hip = &self.properties;
        let multiprocessor = &self.target.multiprocessor;
        let lanes = multiprocessor.simds * self.target.wave_size;
        Ok(match attribute {
            CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR => COMPUTE_CAPABILITY.0,
            CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR => COMPUTE_CAPABILITY.1,

            // Launch limits.
            CU_DEVICE_ATTRIBUTE_WARP_SIZE => int(WARP_SIZE),
            CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK => int(MAX_THREADS_PER_BLOCK),
            CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X => int(MAX_BLOCK[0]),
            CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y => int(MAX_BLOCK[1]),
            CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z => int(MAX_BLOCK[2]),
            CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X => int(MAX_GRID[0]),
            CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y => int(MAX_GRID[1]),
            CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z => int(MAX_GRID[2]),
            CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK
            | CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN => int(self.shared_bytes()),
            CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY => 64 * 1024,

            // Multiprocessors.
            CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT => hip.multiProcessorCount,
            CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR => {
                int(multiprocessor.waves_per_simd * lanes)
            }
            CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR => int(multiprocessor.workgroups),
            CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR => {
                int(multiprocessor.lds_bytes)
            }
            CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR
            | CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK => {
                int(multiprocessor.vgprs_per_simd * lanes)
            }

            // The hardware.
            CU_DEVICE_ATTRIBUTE_CLOCK_RATE => hip.clockRate,
            CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE => hip.memoryClockRate,
            CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH => hip.memoryBusWidth,
            CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE => hip.l2CacheSize,
            CU_DEVICE_ATTRIBUTE_INTEGRATED => {
                i32::from(hip.integrated != 0 || self.target.is_integrated)
            }
            CU_DEVICE_ATTRIBUTE_ECC_ENABLED => hip.ECCEnabled,
            CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT => hip.kernelExecTimeoutEnabled,
            CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS => hip.concurrentKernels,
            CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH => hip.cooperativeLaunch,
            CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT => hip.asyncEngineCount,
            CU_DEVICE_ATTRIBUTE_GPU_OVERLAP => (hip.asyncEngineCount > 0).into(),
            // Programs divide by this.
            CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO => {
                hip.singleToDoublePrecisionPerfRatio.max(1)
            }
            CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID => self.pci_address()[0],
            CU_DEVICE_ATTRIBUTE_PCI_BUS_ID => self.pci_address()[1],
            CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID => self.pci_address()[2],
            CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD_GROUP_ID => self.ordinal(),
            CU_DEVICE_ATTRIBUTE_NUMA_ID | CU_DEVICE_ATTRIBUTE_HOST_NUMA_ID => -1,
            CU_DEVICE_ATTRIBUTE_MEM_SYNC_DOMAIN_COUNT
            | CU_DEVICE_ATTRIBUTE_LOCALITY_DOMAIN_COUNT => 1,
            CU_DEVICE_ATTRIBUTE_LOCALITY_DOMAIN_MULTIPROCESSOR_COUNT => hip.multiProcessorCount,

            // Memory.
            CU_DEVICE_ATTRIBUTE_MAX_PITCH => i32::MAX,
            CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT | CU_DEVICE_ATTRIBUTE_SURFACE_ALIGNMENT => {
                int(ALIGNMENT)
            }
            CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS => {
                (hip.managedMemory != 0 && hip.concurrentManagedAccess != 0).into()
            }
            CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED => {
                self.has_virtual_memory.into()
            }
            CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED => {
                (self.has_virtual_memory && os::HAS_DESCRIPTORS).into()
            }
            CU_DEVICE_ATTRIBUTE_MEMPOOL_SUPPORTED_HANDLE_TYPES => {
                int(Sharing::Exportable.handle_type().0)
            }

            // Features that we have.
            CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING
            | CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY
            | CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED
            | CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY
            | CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED
            | CU_DEVICE_ATTRIBUTE_HOST_MEMORY_POOLS_SUPPORTED
            | CU_DEVICE_ATTRIBUTE_IPC_EVENT_SUPPORTED
            | CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS
            | CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR
            | CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_MEM_OPS_V1
            | CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS_V1
            | CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR_V1
            | CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED
            | CU_DEVICE_ATTRIBUTE_GLOBAL_L1_CACHE_SUPPORTED
            | CU_DEVICE_ATTRIBUTE_LOCAL_L1_CACHE_SUPPORTED => 1,

            // The rest are features that we lack, their limits, and modes whose default is zero.
            _ if (1..CU_DEVICE_ATTRIBUTE_MAX.0).contains(&attribute.0) => 0,
            _ => return Err(Error::InvalidValue("unknown device attribute")),
        })
    }
}

/// An attribute is an `int`, whatever it measures.
pub(in crate::objects) fn int(value: impl TryInto<i32>) -> i32 {
    value.try_into().unwrap_or(i32::MAX)
}
