import ctypes

import numpy
import pytest

import whittle

pytestmark = pytest.mark.usefixtures("gpu")

SOURCE = """#include <cuda_bf16.h>
#include <cuda_fp16.h>
struct Line { int count; double slope; };
__constant__ float offset;
template <class T> __global__ void axpy(T a, const T* x, T* y, size_t n) {
  const size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}
__global__ void draw(Line line, double* out) {
  if (threadIdx.x < line.count) out[threadIdx.x] = line.slope * threadIdx.x + offset;
}
__global__ void wait_for(volatile int* flag) {
  for (long start = clock64(); *flag == 0 && clock64() - start < 1e10;) {}
}
"""
kernels = whittle.jit(SOURCE)
SHAPE = {"grid": 1, "block": 64}


@pytest.mark.parametrize("name", ["float16", "bfloat16", "float32", "float64", "int64"])
def test_results_equal_pytorchs(torch, name):
    x = torch.arange(50, device="cuda").to(getattr(torch, name))
    y = torch.ones_like(x)
    kernels.axpy[x.dtype](2, x, y, len(x), **SHAPE)
    assert torch.equal(y, 2 * x + 1)


def test_a_tensor_is_checked(torch):
    x = torch.ones(8, 8, device="cuda", requires_grad=True)
    y = torch.zeros(100, device="cuda")
    kernels.axpy["float"](1, x, y[36:], 64, **SHAPE)
    assert y.tolist() == [0] * 36 + [1] * 64
    with pytest.raises(whittle.UsageError, match="parameter x .* contiguous"):
        kernels.axpy["float"](1, x.t(), y, 64, **SHAPE)
    with pytest.raises(whittle.Error, match="at most 1024 threads"):
        kernels.axpy["float"](1, x, y, 64, grid=1, block=2048)


def test_results_equal_cupys_with_a_record_and_a_variable(cupy):
    line = numpy.array((5, 0.5), numpy.dtype([("count", "i4"), ("slope", "f8")], align=True))
    out = cupy.zeros(5)
    cupy.asarray(kernels.variable("offset")).view("f4").set(numpy.array([3], "f4"))
    kernels.draw(line, out, **SHAPE)
    assert out.tolist() == [3, 3.5, 4, 4.5, 5]


def test_a_jax_array_is_read_and_never_written(jax, torch):
    x = jax.numpy.arange(8.0)
    y = torch.zeros(8, device="cuda")
    kernels.axpy["float"](2, x, y, 8, **SHAPE)
    assert y.tolist() == (2 * x).tolist()
    with pytest.raises(whittle.UsageError, match="parameter y .* must not be written"):
        kernels.axpy["float"](2, y, x, 8, **SHAPE)


def test_pytorchs_capture_takes_even_a_first_launch(torch):
    fresh = whittle.jit(SOURCE + "// Another program has another module.", defines={"UNUSED": 1})
    x = torch.ones(4, device="cuda", dtype=torch.int32)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        fresh.axpy["int"](1, x, x, 4, **SHAPE)
    del fresh
    graph.replay()
    graph.replay()
    assert x.tolist() == [4] * 4


def test_cupys_current_stream_takes_the_launch(cupy):
    x = cupy.asarray(numpy.ones(4, "f4"))
    with cupy.cuda.Stream() as stream:
        stream.begin_capture()
        kernels.axpy["float"](1, x, x, 4, **SHAPE)
        graph = stream.end_capture()
        assert x.tolist() == [1] * 4
        graph.launch(stream)
        assert x.tolist() == [2] * 4


def test_two_current_streams_need_a_choice(torch, cupy):
    x, y = torch.ones(4, device="cuda"), cupy.asarray(numpy.zeros(4, "f4"))
    kernels.axpy["float"](1, x, y, 4, **SHAPE)
    torch.cuda.synchronize()
    side = torch.cuda.Stream()
    with torch.cuda.stream(side):
        with pytest.raises(whittle.UsageError, match="pass stream="):
            kernels.axpy["float"](1, x, y, 4, **SHAPE)
        kernels.axpy["float"](1, x, y, 4, **SHAPE, stream=side)
    side.synchronize()
    assert y.tolist() == [2] * 4


def test_a_launch_does_not_wait_and_the_queue_counts_it(torch):
    flag = torch.zeros(1, dtype=torch.int32).pin_memory()
    stream = whittle.Stream(exact=True)
    capacity = stream.queue().capacity
    for _ in range(3):
        kernels.wait_for(ctypes.c_void_p(flag.data_ptr()), grid=1, block=1, stream=stream)
    assert (stream.queue().pending, stream.queue().free) == (3, capacity - 3)
    assert not stream.wait_below(1, timeout=0.02)
    flag[0] = 1
    stream.synchronize()
    assert stream.queue().pending == 0


def test_the_handles_are_the_drivers():
    handles = kernels.draw.load()
    module = ctypes.c_void_p()
    assert ctypes.CDLL("libcuda.so.1").cuFuncGetModule(ctypes.byref(module), ctypes.c_void_p(handles.function)) == 0
    assert module.value == handles.module


def test_the_frameworks_own_nvrtc_still_works(torch, cupy):
    kernels.draw.load()
    out = cupy.asarray(numpy.zeros(1, "i4"))
    cupy.RawKernel('extern "C" __global__ void k(int* p) { *p = 7; }', "k")((1,), (1,), (out,))
    assert out.item() == 7
