#!/usr/bin/env python3
"""Times CuPy, PyTorch and cuda.core to their first result, with and without `whittle exec`. It needs a GPU.

Every sample is a fresh process with the client's and the driver's caches empty. The clock starts after the imports and
the context, and stops when the result is on the host.
"""

import argparse
import hashlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

# Compiles a kernel that differs for each number, runs it, and returns its result on the host.
Kernel = Callable[[int], Any]
COUNT = 1024

TEMPLATE = """
template <class T> __global__ void k(const T* x, T* y) {
  y[blockIdx.x * 256 + threadIdx.x] = x[blockIdx.x * 256 + threadIdx.x] * T(NUMBER);
}"""
CUB = """#include <cub/block/block_reduce.cuh>
template <class T> __global__ void k(const T* x, T* y) {
  using Reduce = cub::BlockReduce<T, 256>;
  __shared__ typename Reduce::TempStorage scratch;
  T sum = Reduce(scratch).Sum(x[blockIdx.x * 256 + threadIdx.x] * NUMBER);
  if (threadIdx.x == 0) y[blockIdx.x] = sum;
}"""
GROUPS = """#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;
template <class T> __global__ void k(const T* x, T* y) {
  auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  y[blockIdx.x * 256 + threadIdx.x] = cg::reduce(tile, x[blockIdx.x * 256 + threadIdx.x] * NUMBER, cg::plus<T>());
}"""


def device_arrays() -> tuple[Any, Any]:
    """An input and an output, made without compiling anything."""
    import cupy
    import numpy

    return cupy.asarray(numpy.arange(COUNT, dtype="f")), cupy.asarray(numpy.zeros(COUNT, dtype="f"))


def cupy_elementwise() -> Kernel:
    import cupy

    x, _ = device_arrays()
    return lambda n: cupy.ElementwiseKernel("T x", "T y", f"y = sinf(x) * {n}", f"k{n}")(x).get()


def cupy_reduction() -> Kernel:
    import cupy

    x, _ = device_arrays()
    return lambda n: cupy.ReductionKernel("T x", "T y", f"x * {n}", "a + b", "y = a", "0", f"k{n}")(x).get()


def cupy_raw(source: str) -> Kernel:
    import cupy

    x, y = device_arrays()

    def run(n: int) -> Any:
        code = source.replace("NUMBER", str(n))
        module = cupy.RawModule(code=code, options=("-std=c++17",), name_expressions=["k<float>"])
        module.get_function("k<float>")((COUNT // 256,), (256,), (x, y))
        return y.get()

    return run


def torch_jiterator() -> Kernel:
    import torch

    x = torch.arange(COUNT, dtype=torch.float32).cuda()

    def run(n: int) -> Any:
        code = f"template <typename T> T k{n}(T x) {{ return ::sin(x) * {n}; }}"
        return torch.cuda.jiterator._create_jit_fn(code)(x).cpu().numpy()

    return run


def cuda_core(source: str) -> Kernel:
    from cuda import core

    device = core.Device()
    device.set_current()
    stream = device.create_stream()
    x, y = device_arrays()
    include = os.path.join(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "include")
    options = core.ProgramOptions(std="c++17", arch=f"sm_{device.arch}", include_path=[include, f"{include}/cccl"])

    def run(n: int) -> Any:
        program = core.Program(source.replace("NUMBER", str(n)), code_type="c++", options=options)
        kernel = program.compile("cubin", name_expressions=("k<float>",)).get_kernel("k<float>")
        core.launch(stream, core.LaunchConfig(grid=COUNT // 256, block=256), kernel, x.data.ptr, y.data.ptr)
        stream.sync()
        return y.get()

    return run


# By name: how to set it up, and whether its headers are heavy.
CASES: dict[str, tuple[Callable[[], Kernel], bool]] = {
    "cupy-elementwise": (cupy_elementwise, False),
    "cupy-reduction": (cupy_reduction, False),
    "cupy-names": (lambda: cupy_raw(TEMPLATE), False),
    "cupy-cub": (lambda: cupy_raw(CUB), True),
    "cupy-groups": (lambda: cupy_raw(GROUPS), True),
    "torch-jiterator": (torch_jiterator, False),
    "core-names": (lambda: cuda_core(TEMPLATE), False),
    "core-cub": (lambda: cuda_core(CUB), True),
    "core-groups": (lambda: cuda_core(GROUPS), True),
}


def run_case(name: str) -> None:
    kernel = CASES[name][0]()
    seconds = []
    digest = hashlib.sha256()
    for number in (3, 5):
        start = time.perf_counter()
        result = kernel(number)
        seconds.append(time.perf_counter() - start)
        if not result.any():
            sys.exit(f"{name} computed nothing")
        digest.update(result.tobytes())
    print(json.dumps({"seconds": seconds, "results": digest.hexdigest()}))


def sample(name: str, prefix: list[str], whittle_cache: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as empty:
        caches = dict.fromkeys(("CUPY_CACHE_DIR", "CUDA_CACHE_PATH", "PYTORCH_KERNEL_CACHE_PATH"), empty)
        variables = {**os.environ, **caches, "WHITTLE_CACHE_DIR": whittle_cache}
        command = [*prefix, sys.executable, __file__, "--case", name]
        done = subprocess.run(command, env=variables, stdout=subprocess.PIPE, check=True, timeout=120)
    outcome: dict[str, Any] = json.loads(done.stdout)
    return outcome


def measure(name: str, whittle: str, runs: int) -> bool:
    """Prints a row of the table, and returns whether the results are equal and the targets met."""
    samples: list[list[dict[str, Any]]] = []
    for _ in range(runs):
        with tempfile.TemporaryDirectory() as cache:
            through = [whittle, "exec", "--stats", "--"]
            samples.append([sample(name, prefix, cache) for prefix in ([], through, through)])

    def median(way: int, kernel: int) -> float:
        return float(statistics.median(run[way]["seconds"][kernel] for run in samples))

    pairs = [(median(0, 0), median(1, 0)), (median(0, 1), median(1, 1)), (median(0, 0), median(2, 0))]
    ratios = [stock / ours for stock, ours in pairs]
    are_equal = len({one["results"] for run in samples for one in run}) == 1
    is_fast = min(ratios) >= 0.9 and (ratios[1] >= 3 or not CASES[name][1])
    cells = [f"{stock * 1e3:.0f} / {ours * 1e3:.0f} = {stock / ours:.2f}x" for stock, ours in pairs]
    print(
        "|", " | ".join([name, *cells, "equal" if are_equal else "DIFFER"]), "|" if is_fast else "| MISSED", flush=True
    )
    return are_equal and is_fast


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=f"of {', '.join(CASES)}")
    parser.add_argument("--whittle", default="build/bin/whittle")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--case", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.case:
        run_case(arguments.case)
        return 0
    print(
        "| Case | First kernel, ms without / with | Second new kernel | First again, from Whittle's cache | Results |"
    )
    outcomes = [measure(name, arguments.whittle, arguments.runs) for name in arguments.cases]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
