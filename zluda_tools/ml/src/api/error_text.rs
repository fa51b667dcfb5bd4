//! A few words for each result code.

use super::prelude::*;

pub fn error_text(code: nvmlReturn_t) -> &'static CStr {
    match code {
        NVML_SUCCESS => c"success",
        NVML_ERROR_UNINITIALIZED => c"NVML is not initialised",
        NVML_ERROR_INVALID_ARGUMENT => c"invalid argument",
        NVML_ERROR_NOT_SUPPORTED => c"not supported",
        NVML_ERROR_NO_PERMISSION => c"no permission",
        NVML_ERROR_ALREADY_INITIALIZED => c"NVML is initialised already",
        NVML_ERROR_NOT_FOUND => c"not found",
        NVML_ERROR_INSUFFICIENT_SIZE => c"the buffer is too small",
        NVML_ERROR_INSUFFICIENT_POWER => c"the GPU lacks power",
        NVML_ERROR_DRIVER_NOT_LOADED => c"there is no driver with a usable GPU",
        NVML_ERROR_TIMEOUT => c"timed out",
        NVML_ERROR_IRQ_ISSUE => c"the GPU's interrupts do not work",
        NVML_ERROR_LIBRARY_NOT_FOUND => c"a library is missing",
        NVML_ERROR_FUNCTION_NOT_FOUND => c"a function is missing",
        NVML_ERROR_CORRUPTED_INFOROM => c"the GPU's ROM is damaged",
        NVML_ERROR_GPU_IS_LOST => c"the GPU no longer answers",
        NVML_ERROR_RESET_REQUIRED => c"the GPU needs a reset",
        NVML_ERROR_OPERATING_SYSTEM => c"the operating system refused",
        NVML_ERROR_LIB_RM_VERSION_MISMATCH => c"the library does not match the driver",
        NVML_ERROR_IN_USE => c"the GPU is busy",
        NVML_ERROR_MEMORY => c"out of memory",
        NVML_ERROR_NO_DATA => c"there is nothing to report",
        NVML_ERROR_VGPU_ECC_NOT_SUPPORTED => c"a virtual GPU cannot do this with ECC",
        NVML_ERROR_INSUFFICIENT_RESOURCES => c"out of resources",
        NVML_ERROR_FREQ_NOT_SUPPORTED => c"the frequency is not supported",
        NVML_ERROR_ARGUMENT_VERSION_MISMATCH => c"the structure has an unknown version",
        NVML_ERROR_DEPRECATED => c"the function is obsolete",
        NVML_ERROR_NOT_READY => c"not ready",
        NVML_ERROR_GPU_NOT_FOUND => c"there is no GPU",
        NVML_ERROR_INVALID_STATE => c"not possible in this state",
        NVML_ERROR_RESET_TYPE_NOT_SUPPORTED => c"this kind of reset is not supported",
        _ => c"unknown error",
    }
}
