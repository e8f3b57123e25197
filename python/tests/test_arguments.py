"""These check what a launch would pass, so they need no GPU."""

import ctypes
import struct
import types

import numpy
import pytest

import whittle

TYPES = """#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda/std/complex>
#include <cuda/std/cstdint>
using cuda::std::int64_t;
struct Pair { char tag; double value; };
enum class Mode : short { off, on };
typedef float real;
typedef float* Floats;
struct Traits { using Real = float; };
"""


def pack(parameter, value, linkage="", strided=False):
    (packed,) = whittle.jit(f"{TYPES}{linkage} __global__ void k({parameter} p) {{}}").k._pack((value,), strided)
    return packed


def array(typestr="<f4", address=4096, read_only=False, **fields):
    interface = {"version": 3, "shape": (2, 3), "typestr": typestr, "data": (address, read_only), **fields}
    return types.SimpleNamespace(__cuda_array_interface__=interface)


PAIR = numpy.dtype([("tag", "i1"), ("value", "f8")], align=True)


def pair():
    record = numpy.zeros((), PAIR)
    record["tag"], record["value"] = 7, 0.5
    return record


FITTING = [
    ("int", -5, struct.pack("i", -5)),
    ("size_t", 2**64 - 1, b"\xff" * 8),
    ("int64_t", -(2**63), struct.pack("q", -(2**63))),
    ("unsigned char", numpy.int64(255), b"\xff"),
    ("bool", numpy.True_, b"\x01"),
    ("bool", True, b"\x01"),
    ("float", 3, struct.pack("f", 3)),
    ("const float", numpy.float16(0.5), struct.pack("f", 0.5)),
    ("double", 0.1, struct.pack("d", 0.1)),
    ("__half", 0.1, struct.pack("e", 0.1)),
    ("__nv_bfloat16", -2.0, b"\x00\xc0"),
    ("int2", (1, 2), struct.pack("2i", 1, 2)),
    ("cuda::std::complex<float>", 1 + 2j, struct.pack("2f", 1, 2)),
    ("real", 2, struct.pack("f", 2)),
    ("Traits::Real", 2, struct.pack("f", 2)),
    ("float2", numpy.array([1, 2]), struct.pack("2f", 1, 2)),
    ("double2", 1j, struct.pack("2d", 0, 1)),
    ("Mode", 1, b"\x01\x00"),
    ("Pair", pair(), struct.pack("bd", 7, 0.5)),
    ("Pair", pair()[()], struct.pack("bd", 7, 0.5)),
    ("float*", None, bytes(8)),
    ("float*", ctypes.c_void_p(12), struct.pack("Q", 12)),
    ("const float* __restrict__", array(read_only=True, strides=(12, 4)), struct.pack("Q", 4096)),
    ("float*", array(shape=(0, 3), strides=(4, 8), address=0), bytes(8)),
    ("float4*", array(), struct.pack("Q", 4096)),
    ("float2*", array("<c8"), struct.pack("Q", 4096)),
    ("char*", array("|u1"), struct.pack("Q", 4096)),
    ("void*", array("<i2"), struct.pack("Q", 4096)),
    ("Pair*", array("|V16"), struct.pack("Q", 4096)),
    ("float**", array("<i8"), struct.pack("Q", 4096)),
]

MISFITS = [
    ("int", 2**31, "cannot hold 2147483648"),
    ("unsigned", -1, "cannot hold -1"),
    ("size_t", 2**64, "cannot hold"),
    ("int64_t", -(2**63) - 1, "cannot hold"),
    ("double", 2**2000, "cannot hold"),
    ("real*", array("<f8"), "array of float32"),
    ("float&", array("<f8"), "array of float32"),
    ("const Floats", array(read_only=True), "must not be written"),
    ("float4", numpy.zeros(2), "needs 4 numbers"),
    ("int", 2.0, "needs an integer, not float"),
    ("float", 1e39, "cannot hold"),
    ("float", "1", "needs a real number, not str"),
    ("float", array(), "cannot take an array"),
    ("int2", (1, 2, 3), "needs 2 numbers"),
    ("Pair", numpy.zeros((), [("tag", "i1"), ("value", "f8")]), "align=True"),
    ("Pair", 1.0, "needs a NumPy record of 16 bytes"),
    ("float*", 4096, "needs an array on the GPU"),
    ("float*", numpy.zeros(3, "f4"), "needs an array on the GPU"),
    ("float*", array("<f8"), "array of float32, not of float64"),
    ("float*", array(">f4"), "array of float32"),
    ("const int64_t*", array("<i4"), "array of int64, not of int32"),
    ("unsigned*", array("<i4"), "array of uint32"),
    ("__nv_bfloat16*", array("<f2"), "array of bfloat16, not of float16"),
    ("cuda::std::complex<double>*", array("<c8"), "array of complex128"),
    ("float4*", array(address=4100), "multiple of 16"),
    ("float*", array(strides=(4, 8)), "contiguous"),
    ("float*", array(read_only=True), "must not be written"),
]

LINKAGES = pytest.mark.parametrize("linkage", ["", 'extern "C"'])


@LINKAGES
@pytest.mark.parametrize(("parameter", "value", "expected"), FITTING)
def test_a_value_becomes_its_parameters_bytes(parameter, value, expected, linkage):
    assert pack(parameter, value, linkage) == expected


@LINKAGES
@pytest.mark.parametrize(("parameter", "value", "message"), MISFITS)
def test_a_misfit_is_refused_by_its_parameters_name(parameter, value, message, linkage):
    with pytest.raises(whittle.UsageError, match=rf"parameter p of k\(.*{message}"):
        pack(parameter, value, linkage)


@LINKAGES
@pytest.mark.parametrize("declarator", ["x[]", "x[][4]", "(*x)[4]"])
def test_an_array_parameter_is_a_pointer(declarator, linkage):
    kernel = whittle.jit(f"{linkage} __global__ void k(const float {declarator}) {{}}").k
    assert kernel._pack((array(read_only=True),), False) == [struct.pack("Q", 4096)]
    with pytest.raises(whittle.UsageError, match="array of float32"):
        kernel._pack((array("<f8"),), False)


def test_a_type_that_is_not_known_is_never_guessed():
    kernel = whittle.jit('extern "C" __global__ void k(float* x, float a, long n) {}', header_mode="stock").k
    assert b"".join(kernel._pack((array(), 2, numpy.int64(3)), False)) == struct.pack("=Qfq", 4096, 2, 3)
    with pytest.raises(whittle.UsageError, match="parameter 3 .* NumPy scalar"):
        kernel._pack((array(), 2, 3), False)


def test_an_arrays_own_exception_is_not_hidden():
    class Broken:
        @property
        def __cuda_array_interface__(self):
            raise KeyError("its own")

    with pytest.raises(KeyError, match="its own"):
        pack("float*", Broken())


def test_strides_pass_on_request():
    assert pack("float*", array(strides=(4, 8)), strided=True) == struct.pack("Q", 4096)


def test_the_count_and_the_shape_are_checked():
    kernel = whittle.jit("__global__ void k(int a, int b) {}").k
    with pytest.raises(TypeError, match="takes 2 arguments, not 1"):
        kernel._pack((1,), False)
    for grid in (1.5, -1, (), (1, 1, 1, 1), 2**32):
        with pytest.raises(whittle.UsageError, match="grid is"):
            kernel(1, 2, grid=grid, block=1)
    with pytest.raises(whittle.UsageError, match="stream is 'x'"):
        kernel(1, 2, grid=1, block=1, stream="x")


def test_any_dlpack_array_is_read():
    class Foreign:
        def __dlpack_device__(self):
            return 1, 0

        def __dlpack__(self, stream):
            return numpy.zeros(3, "f4").__dlpack__()

    with pytest.raises(whittle.UsageError, match="on the GPU, and this one is not"):
        pack("float*", Foreign())


def test_a_tensor_on_the_host_is_refused(torch):
    with pytest.raises(whittle.UsageError, match="on the GPU, and this one is not"):
        pack("float*", torch.zeros(3, requires_grad=True))
    with pytest.raises(whittle.UsageError, match="resolve_conj"):
        pack("void*", torch.zeros(3, dtype=torch.complex64).conj())
    with pytest.raises(whittle.UsageError, match="resolve_neg"):
        pack("void*", torch.zeros(1, dtype=torch.complex64).conj().imag)
