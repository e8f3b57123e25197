import concurrent.futures
import multiprocessing
import os
import pathlib
import pickle
import signal
import subprocess
import sys
import threading

import numpy
import pytest

import whittle

STORE = "template <class T> __global__ void store(T* out) { *out = VALUE; }"
CUB = """#include <cub/block/block_reduce.cuh>
using Reduce = cub::BlockReduce<int, 64>;
__global__ void total(int* x) { __shared__ Reduce::TempStorage s; *x = Reduce(s).Sum(x[threadIdx.x]); }"""
# This takes NVRTC hours.
ENDLESS = """template <int N, long M> struct Tree {
  static constexpr int value = Tree<N - 1, 2 * M>::value + Tree<N - 1, 2 * M + 1>::value;
};
template <long M> struct Tree<0, M> { static constexpr int value = 0; };
__global__ void k(int* out) { *out = Tree<40, 1>::value; }"""


def ptx_storing(value):
    return whittle.compile(STORE, kernels=["store<int>"], defines={"VALUE": value}, arch="sm_90", emit="ptx")


def python(*words):
    return subprocess.run([sys.executable, *words], capture_output=True, text=True, timeout=120, check=True).stdout


def test_an_image_has_its_code_kernels_and_report():
    image = whittle.compile(STORE, kernels=["store<float>"], defines=["VALUE=1"], arch="sm_80")
    assert image.code.startswith(b"\x7fELF")
    (kernel,) = image.kernels
    assert (kernel.symbol, kernel.parameters[0].type) == ("_Z5storeIfEvPT_", "float*")
    assert kernel.resources.registers > 0
    assert [ptx_storing(4321).report.cache for _ in range(2)] == ["miss", "memory"]
    assert pickle.loads(pickle.dumps(image)) == image


def test_a_file_its_headers_and_names(tmp_path):
    (tmp_path / "near é.h").write_bytes(b"#define NEAR 1200 // \xe9\r\n")
    file = tmp_path / "k.cu"
    file.write_text(
        '#include "near é.h"\n#include <far.h>\nnamespace n { __device__ int v = NEAR + FAR; }', "utf-8-sig"
    )
    image = whittle.compile(file, headers={"far.h": "#define FAR 34"}, names=["&n::v"], emit="ptx")
    assert f"{image.symbols['&n::v']} = 1234".encode() in image.code


def test_an_error_has_its_log_diagnostics_and_hints_and_can_be_pickled():
    with pytest.raises(whittle.CompileError, match="typo") as caught:
        whittle.compile("__global__ void k() {\n  typo();\n}")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.kind, error.call) == ("compile", "nvrtcCompileProgram")
    assert [(d.severity, d.line, d.column) for d in error.diagnostics] == [("error", 2, 3)]
    assert "typo" in error.log
    with pytest.raises(whittle.CompileError) as caught:
        whittle.compile("#include <absent.h>")
    assert caught.value.hints


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("kernels/k.cu", {}, "pathlib.Path"),
        (b"text", {}, "as a string"),
        (STORE, {"arch": 90}, "sm_90"),
        (STORE, {"emit": "sass"}, "one of cubin, ptx, ltoir"),
        (STORE, {"options": "-O3"}, "list of strings"),
        (STORE, {"define": {}}, "no option 'define'"),
        (STORE, {"defines": {"VALUE": [1]}}, "cannot be written as C"),
    ],
)
def test_a_bad_option_is_named(source, options, message):
    with pytest.raises(whittle.UsageError, match=message):
        whittle.compile(source, **options)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(whittle.UsageError, match="absent.cu"):
        whittle.jit(tmp_path / "absent.cu")


def test_kernels_are_named_by_text_numbers_and_dtypes():
    kernels = whittle.jit("this is not compiled until it is used")
    assert kernels.k["float", 4, True, numpy.float16, numpy.dtype("i8")].name == "k<float, 4, true, __half, long>"
    assert [kernels.k[value].name for value in (1, True, numpy.int8(1))] == ["k<1>", "k<true>", "k<1>"]
    assert kernels.k["int"] is kernels["k<int>"]
    assert pickle.loads(pickle.dumps(kernels.k[2])).name == "k<2>"
    with pytest.raises(whittle.UsageError, match="'float'"):
        kernels.k[float]


def test_a_profile_and_the_caches_figures():
    report = whittle.profile(CUB, headers={"<b>.h": ""})
    assert sum(file.after for file in report.tokens) < sum(file.before for file in report.tokens)
    assert whittle.profile(CUB, headers={"<b>.h": ""}).cache == "miss"
    report.tokens[0].file, report.tokens[0].before = "<b>.h", 10**9
    assert "optimizer" in repr(report)
    assert "<td>&lt;b&gt;.h</td>" in report._repr_html_()
    stats = whittle.cache_stats()
    assert stats.folder == os.environ["WHITTLE_CACHE_DIR"]
    assert stats.images > 0


def test_threads_compile_side_by_side():
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        for value, image in enumerate(pool.map(ptx_storing, range(2000, 2008)), 2000):
            assert str(value).encode() in image.code


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_child_processes_compile_after_their_parent_has(method):
    ptx_storing(1)
    value = 3000 + len(method)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert str(value).encode() in pool.apply_async(ptx_storing, [value]).get(120).code


def test_ctrl_c_stops_a_compile_while_other_threads_run():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job starts with it ignored.
    # The timer's thread can send the signal only if the compile has released the GIL.
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        whittle.compile(ENDLESS)
    assert b"5678" in ptx_storing(5678).code


def test_python_ends_quietly_while_a_daemon_thread_compiles():
    loop = f"[whittle.compile({STORE!r}, arch='sm_90') for _ in range(10**9)]"
    start = f"threading.Thread(target=lambda: {loop}, daemon=True).start()"
    assert python("-c", f"import threading, time, whittle; {start}; time.sleep(0.3); print('done')") == "done\n"


def test_a_kernel_finds_its_headers_after_the_working_folder_has_changed(tmp_path, monkeypatch):
    (tmp_path / "near.h").write_text("__global__ void k() {}")
    (tmp_path / "k.cu").write_text('#include "near.h"')
    monkeypatch.chdir(tmp_path)
    kernels = whittle.jit(pathlib.Path("k.cu"))
    monkeypatch.chdir("/")
    assert kernels.k.compile().kernels[0].name == "k"


def test_importing_imports_no_framework():
    frameworks = "{'torch', 'jax', 'cupy', 'numpy'}"
    assert python("-c", f"import sys, whittle; print({frameworks} & sys.modules.keys())") == "set()\n"


def test_the_package_holds_the_tool_and_the_drop_in():
    assert whittle.__version__ in python("-m", "whittle", "--version")
    maps = python("-m", "whittle", "exec", "--", "cat", "/proc/self/maps")
    assert os.path.join(os.path.dirname(os.path.realpath(whittle.__file__)), "libwhittle-nvrtc.so") in maps
