"""What is particular to each framework, and what the extension leaves to Python. Nothing here imports a framework."""

from __future__ import annotations

import operator
import sys
from typing import Any

from ._errors import UsageError

_CUDA_DEVICE_TYPES = (2, 13)
_LEGACY_STREAM = 1


def is_from(kind: type, *packages: str) -> bool:
    return any(base.__module__.partition(".")[0] in packages for base in kind.__mro__)


def prefers_dlpack(kind: type) -> bool:
    """CuPy is read by the array interface, which also names its stream. NumPy's arrays are values on the host."""
    return hasattr(kind, "__dlpack__") and not is_from(kind, "cupy", "numpy")


def export_dlpack(array: Any, stream: int | None) -> tuple[object, int | None, bool]:
    """Returns a capsule, the framework's current stream if that is known, and whether the array is immutable."""
    is_on_gpu = array.__dlpack_device__()[0] in _CUDA_DEVICE_TYPES
    current = None
    if is_on_gpu and is_from(type(array), "torch"):
        # This is a PyTorch without the exchange API. The stream -1 tells it not to order anything.
        current = sys.modules["torch"].cuda.current_stream(array.device).cuda_stream
        if array.is_conj() or array.is_neg():
            raise UsageError("a tensor's signs are not in its memory yet; pass its resolve_conj().resolve_neg()")
        array, stream = array.detach(), -1
    wanted = (stream or _LEGACY_STREAM) if is_on_gpu else None
    try:
        capsule = array.__dlpack__(stream=wanted, max_version=(1, 0))
    except TypeError:  # This is how DLPack says to find a producer from before version 1.
        capsule = array.__dlpack__(stream=wanted)
    return capsule, current, is_from(type(array), "jax", "jaxlib")


def stream_handle(stream: Any) -> int:
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if type(handle) is not int or handle < 0:
        raise UsageError(f"stream is {stream!r}; give a stream of Whittle, PyTorch or CuPy, or a handle as an integer")
    return handle


def plain_number(value: Any) -> bool | int | float | None:
    """Returns the Python number for a scalar, such as NumPy's, and None for anything else."""
    if isinstance(value, bool):
        return value
    if isinstance(value, type) or getattr(value, "ndim", 0) != 0:
        return None
    if is_from(type(value), "numpy") and hasattr(value, "item"):
        value = value.item()
        return value if isinstance(value, int | float) else None
    if isinstance(value, float):
        return float(value)
    return operator.index(value) if hasattr(value, "__index__") else None


def raw_address(value: Any) -> int | None:
    if value is None:
        return 0
    ctypes = sys.modules.get("ctypes")
    return (value.value or 0) if ctypes and isinstance(value, ctypes.c_void_p) else None


def record_bytes(value: Any) -> bytes | None:
    """Takes a NumPy record or array, a ctypes structure, or bytes. A number is refused, even if its size fits."""
    if plain_number(value) is not None:
        return None
    try:
        return memoryview(value).tobytes()
    except TypeError:
        return None


def dtype_name(dtype: Any) -> str:
    """Returns a name such as "float32" for a type of NumPy, CuPy, JAX or PyTorch."""
    if isinstance(dtype, type):
        return "" if dtype.__module__ == "builtins" else dtype.__name__.rstrip("_")
    return str(dtype).removeprefix("torch.")
