#!/usr/bin/env python3
"""Holds the Python package to its targets, beside load_inline, Triton, CuPy and PyTorch's NVRTC. It needs a GPU.

Every sample is a fresh process with every cache empty. The clock starts after the imports and the context, and stops
when the kernel has run.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

# Takes a number, compiles a kernel that multiplies by it, and launches that.
Run = Callable[[int], None]
COUNT = 256

SOURCES = {
    "plain": 'extern "C" __global__ void k(const float* x, float* y) { y[threadIdx.x] = x[threadIdx.x] * NUMBER; }',
    "cub": """#include <cub/block/block_reduce.cuh>
extern "C" __global__ void k(const float* x, float* y) {
  using Reduce = cub::BlockReduce<float, 256>;
  __shared__ Reduce::TempStorage scratch;
  const float sum = Reduce(scratch).Sum(x[threadIdx.x] * NUMBER);
  if (threadIdx.x == 0) y[0] = sum / 256;
}""",
}
ADD = 'extern "C" __global__ void add(const float* a, const float* b, float* c) { *c = *a + *b; }'


def with_whittle(source: str, x: Any, y: Any) -> Run:
    import whittle

    return lambda number: whittle.jit(source.replace("NUMBER", str(number))).k(x, y, grid=1, block=COUNT)


def with_cupy(source: str, x: Any, y: Any) -> Run:
    import cupy

    arrays = (cupy.asarray(x), cupy.asarray(y))

    def run(number: int) -> None:
        cupy.RawKernel(source.replace("NUMBER", str(number)), "k", options=("-std=c++17",))((1,), (COUNT,), arrays)

    return run


def with_compile_kernel(source: str, x: Any, y: Any) -> Run:
    import torch
    from torch.utils.cpp_extension import CUDA_HOME

    def run(number: int) -> None:
        text = source.replace("NUMBER", str(number))
        kernel = torch.cuda._compile_kernel(text, "k", cuda_include_dirs=[f"{CUDA_HOME}/include/cccl"])
        kernel(grid=(1, 1, 1), block=(COUNT, 1, 1), args=[x, y])

    return run


def with_load_inline(source: str, x: Any, y: Any) -> Run:
    from torch.utils.cpp_extension import load_inline

    head = "void run(torch::Tensor x, torch::Tensor y)"
    body = f"{{ k<<<1, {COUNT}>>>(x.data_ptr<float>(), y.data_ptr<float>()); }}"

    def run(number: int) -> None:
        load_inline("k", head + ";", source.replace("NUMBER", str(number)) + head + body, functions=["run"]).run(x, y)

    return run


def with_triton(source: str, x: Any, y: Any) -> Run:
    import triton
    import triton.language

    def k(x, y, number: triton.language.constexpr):  # type: ignore[no-untyped-def] # noqa: ANN001, ANN202
        lanes = triton.language.arange(0, 256)
        triton.language.store(y + lanes, triton.language.load(x + lanes) * number)

    globals()["triton"] = triton  # Triton looks names up among the function's globals.
    return lambda number: triton.jit(k)[(1,)](x, y, number)


WAYS: dict[str, Callable[[str, Any, Any], Run]] = {
    "whittle": with_whittle,
    "cupy": with_cupy,
    "compile_kernel": with_compile_kernel,
    "triton": with_triton,
    "load_inline": with_load_inline,
}
# By source, these say how many times faster than each rival Whittle must be.
TARGETS = {
    "plain": {"cupy": 1, "compile_kernel": 1, "triton": 10, "load_inline": 200},
    "cub": {"cupy": 10, "compile_kernel": 10},
}


def time_to_result(way: str, source: str) -> float:
    """Times the first plain kernel, or the second new kernel over CUB."""
    import torch

    x, y = torch.ones(COUNT).cuda(), torch.zeros(COUNT).cuda()
    run = WAYS[way](SOURCES[source], x, y)
    for number in (3,) if source == "plain" else (3, 5):
        torch.cuda.synchronize()
        start = time.perf_counter()
        run(number)
        torch.cuda.synchronize()
        seconds = time.perf_counter() - start
        if y.cpu()[0] != number:
            sys.exit(f"{way} computed something else")
    return seconds


def time_launches() -> list[float]:
    """Returns the host's cost of a launch by Whittle and by CuPy, from alternating bursts that fit the queue."""
    import cupy
    import torch

    import whittle

    a, b, c = (torch.ones(COUNT).cuda() for _ in range(3))
    ours, theirs, arrays = whittle.jit(ADD).add, cupy.RawKernel(ADD, "add"), tuple(map(cupy.asarray, (a, b, c)))
    ways: list[Callable[[], object]] = [lambda: ours(a, b, c, grid=1, block=1), lambda: theirs((1,), (1,), arrays)]
    samples: list[list[float]] = [[], []]
    for burst in range(200):
        start = time.perf_counter()
        for _ in range(500):
            ways[burst % 2]()
        samples[burst % 2].append((time.perf_counter() - start) / 500)
        torch.cuda.synchronize()
    return [statistics.median(times) for times in samples]


def in_fresh_process(*words: str) -> Any:
    with tempfile.TemporaryDirectory() as empty:
        names = ("WHITTLE_CACHE_DIR", "CUPY_CACHE_DIR", "CUDA_CACHE_PATH", "TRITON_CACHE_DIR", "TORCH_EXTENSIONS_DIR")
        variables = {**os.environ, **{name: os.path.join(empty, name) for name in names}}
        done = subprocess.run([sys.executable, *words], env=variables, stdout=subprocess.PIPE, check=True, timeout=300)
    return json.loads(done.stdout)


def take_turns(source: str, runs: int) -> dict[str, float]:
    """Returns each way's median. A host's speed drifts, so the close rivals take turns, and the slow ones run once."""
    samples: dict[str, list[float]] = {way: [] for way in ("whittle", *TARGETS[source])}
    for run in range(runs):
        for way, times in samples.items():
            if run == 0 or TARGETS[source].get(way, 1) == 1:
                times.append(in_fresh_process(__file__, "--case", way, source))
    return {way: statistics.median(times) for way, times in samples.items()}


def report(what: str, measured: str, target: str, is_met: bool) -> bool:
    print(f"{what:<36} {measured:<34} {target} {'' if is_met else 'MISSED'}", flush=True)
    return is_met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--case", nargs="+", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.case:
        print(json.dumps(time_launches() if arguments.case == ["launch"] else time_to_result(*arguments.case)))
        return 0

    timed_import = "import time; t = time.perf_counter(); import whittle; print(time.perf_counter() - t)"
    seconds = statistics.median(in_fresh_process("-c", timed_import) for _ in range(arguments.runs))
    outcomes = [report("import whittle", f"{seconds * 1e3:.1f} ms", "30 ms", seconds < 0.03)]
    ours, theirs = in_fresh_process(__file__, "--case", "launch")
    outcomes.append(report("launch, CuPy / Whittle", f"{theirs * 1e6:.2f} / {ours * 1e6:.2f} us", "1x", ours <= theirs))
    for source in ("cub", "plain"):
        times = take_turns(source, arguments.runs)
        for rival, target in TARGETS[source].items():
            ours, theirs = times["whittle"], times[rival]
            measured = f"{theirs * 1e3:.0f} / {ours * 1e3:.0f} ms = {theirs / ours:.2f}x"
            outcomes.append(report(f"{source}, {rival} / Whittle", measured, f"{target}x", theirs / ours >= target))
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
