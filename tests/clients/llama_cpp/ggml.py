"""As much of ggml's C interface as it takes to run one operation on its CUDA back end."""

import ctypes
from ctypes import c_bool, c_float, c_int, c_int64, c_size_t, c_void_p

import numpy as np
from gguf import GGMLQuantizationType as Type

library = ctypes.CDLL("libggml-cuda.so.0")
TYPES = {"float32": Type.F32, "float16": Type.F16, "int32": Type.I32}


class ContextParameters(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("buffer", c_void_p), ("no_alloc", c_bool)]


def call(name, *arguments, gives=c_void_p):
    function = getattr(library, f"ggml_{name}")
    function.restype = gives
    result = function(*(c_float(it) if isinstance(it, float) else it for it in arguments))
    return c_void_p(result) if gives is c_void_p else result


class Graph:
    """`graph.mul_mat(a, b)` is `ggml_mul_mat(context, a, b)`, where an argument may be an array."""

    def __init__(self):
        self.backend = call("backend_cuda_init", 0)
        assert self.backend
        self.context = call("init", ContextParameters(1 << 20, None, True))
        self.inputs = []

    def __getattr__(self, operation):
        def add(*arguments):
            operands = [self.input(it) if isinstance(it, np.ndarray) else it for it in arguments]
            return call(operation, self.context, *operands)

        return add

    def input(self, data, kind=None, shape=None):
        # ggml lists the innermost dimension first.
        sizes = (shape or data.shape)[::-1]
        kind = TYPES[data.dtype.name] if kind is None else kind
        tensor = self.new_tensor(kind, len(sizes), (c_int64 * len(sizes))(*sizes))
        self.inputs.append((tensor, data.tobytes()))
        return tensor

    def compute(self, tensor, dtype=np.float32):
        """The elements of `tensor`, in one row."""
        graph = self.new_graph()
        call("build_forward_expand", graph, tensor)
        buffer = call("backend_alloc_ctx_tensors", self.context, self.backend)
        for operand, data in self.inputs:
            call("backend_tensor_set", operand, data, c_size_t(0), c_size_t(len(data)))
        assert call("backend_graph_compute", self.backend, graph, gives=c_int) == 0
        result = ctypes.create_string_buffer(call("nbytes", tensor, gives=c_size_t))
        call("backend_tensor_get", tensor, result, c_size_t(0), c_size_t(len(result)))
        call("backend_buffer_free", buffer)
        return np.frombuffer(result, dtype)

    def close(self):
        call("free", self.context)
        call("backend_free", self.backend)
