"""Compile CUDA C++ at run time, and launch it on the arrays of PyTorch, CuPy or JAX.

>>> kernels = whittle.jit("template <class T> __global__ void scale(T* x, T by) { x[threadIdx.x] *= by; }")
>>> kernels.scale["float"](x, 2.0, grid=1, block=len(x))
"""

from ._calls import Call, Output
from ._compiling import Options, cache_stats, compile, profile
from ._core import version as __version__
from ._errors import CompileError, Error, UsageError
from ._jax import jax_function
from ._kernels import Handles, Kernel, Program, Variable, jit
from ._results import CacheStats, Diagnostic, Image, KernelInfo, Report
from ._streams import QueueState, Stream
from ._torch import torch_op
from ._tuning import Trial, Tuning, tune

__all__ = [
    "CacheStats",
    "Call",
    "CompileError",
    "Diagnostic",
    "Error",
    "Handles",
    "Image",
    "Kernel",
    "KernelInfo",
    "Options",
    "Output",
    "Program",
    "QueueState",
    "Report",
    "Stream",
    "Trial",
    "Tuning",
    "UsageError",
    "Variable",
    "__version__",
    "cache_stats",
    "compile",
    "jax_function",
    "jit",
    "profile",
    "torch_op",
    "tune",
]
