"""Arrays in device memory. Triton asks only for an address and a type, so it needs no PyTorch."""

import ctypes
import weakref

import numpy as np
import triton

CUDA = ctypes.CDLL("libcuda.so.1")


class Array:
    def __init__(self, values, dtype=None):
        """A `dtype` of bfloat16 cuts float32 values short."""
        # This makes the device's context current.
        triton.runtime.driver.active.get_current_stream(0)
        self.dtype, self.shape = dtype or values.dtype.name, values.shape
        if self.dtype == "bfloat16":
            host = (values.astype("float32").view("uint32") >> 16).astype("uint16")
        else:
            host = values.astype(self.dtype, order="C")
        self.stored_as, self.size = host.dtype, ctypes.c_size_t(host.nbytes)
        self.address = ctypes.c_uint64()
        assert CUDA.cuMemAlloc_v2(ctypes.byref(self.address), self.size) == 0
        weakref.finalize(self, CUDA.cuMemFree_v2, self.address)
        assert CUDA.cuMemcpyHtoD_v2(self.address, host.ctypes, self.size) == 0

    def data_ptr(self):
        return self.address.value

    def get(self):
        host = np.empty(self.shape, self.stored_as)
        assert CUDA.cuMemcpyDtoH_v2(host.ctypes, self.address, self.size) == 0
        return (host.astype("uint32") << 16).view("float32") if self.dtype == "bfloat16" else host


def blank(shape, dtype="float32"):
    """Filled with a number that no test expects."""
    return Array(np.full(shape, -77), dtype)
