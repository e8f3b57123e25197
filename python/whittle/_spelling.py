"""Writes Python values as C++, for macros and template arguments."""

from ._errors import UsageError
from ._interop import dtype_name, plain_number

_CPP_TYPES = {
    "bool": "bool",
    "int8": "signed char",
    "int16": "short",
    "int32": "int",
    "int64": "long",
    "uint8": "unsigned char",
    "uint16": "unsigned short",
    "uint32": "unsigned int",
    "uint64": "unsigned long",
    "float16": "__half",
    "bfloat16": "__nv_bfloat16",
    "float32": "float",
    "float64": "double",
    "complex64": "cuda::std::complex<float>",
    "complex128": "cuda::std::complex<double>",
    "float8_e4m3fn": "__nv_fp8_e4m3",
    "float8_e5m2": "__nv_fp8_e5m2",
}


def spell(value: object) -> str:
    if isinstance(value, str):
        return value
    number = plain_number(value)
    if number is not None:
        return str(number).lower()
    if dtype_name(value) in _CPP_TYPES:
        return _CPP_TYPES[dtype_name(value)]
    raise UsageError(f"{value!r} cannot be written as C++; give text such as 'float', a number or a dtype")
