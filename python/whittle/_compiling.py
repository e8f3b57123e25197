from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from . import _core
from ._errors import UsageError
from ._results import CacheStats, Image, Report, image_from
from ._spelling import spell

if TYPE_CHECKING:
    from typing_extensions import Unpack

SourceLike = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """The keywords that say how to compile. Each means what the field of a C++ Request does.

    arch: A target such as "sm_90a". The default is the GPU's, or sm_75 without one.
    defines: Macros, as {"TILE": 32, "DEBUG": None} or ["TILE=32", "DEBUG"].
    headers: The text of in-memory headers, by the name that includes them.
    include_dirs: The folders to search for includes.
    options: Any other options of NVRTC.
    header_mode: "sliced", which is the default, "minimal" or "stock".
    strict, as_nvcc: Insist on NVRTC's dialect, or on nvcc's.
    """

    arch: str | None
    defines: Mapping[str, object] | Sequence[str]
    headers: Mapping[str, str]
    include_dirs: Sequence[str | os.PathLike[str]]
    options: Sequence[str]
    header_mode: Literal["sliced", "minimal", "stock"]
    strict: bool
    as_nvcc: bool


def _texts(name: str, values: Any) -> list[str]:
    if isinstance(values, Iterable) and not isinstance(values, str):
        texts = [os.fspath(value) if isinstance(value, os.PathLike) else value for value in values]
        if all(isinstance(text, str) for text in texts):
            return texts
    raise UsageError(f"{name} is {values!r}, and must be a list of strings")


def _source_fields(source: SourceLike) -> dict[str, str]:
    if isinstance(source, os.PathLike):
        return {"source": "", "file": os.path.abspath(source)}
    if not isinstance(source, str) or not source:
        raise UsageError(f"the source is {source!r}; give CUDA C++ as a string, or a pathlib.Path")
    if source.endswith((".cu", ".cuh")) and "\n" not in source:
        raise UsageError(f"a string is the source's text; to compile a file, pass pathlib.Path({source!r})")
    return {"source": source, "file": ""}


def make_request(
    source: SourceLike, options: Options, kernels: Sequence[str] = (), names: Sequence[str] = (), emit: str = "cubin"
) -> dict[str, Any]:
    for name in options.keys() - Options.__annotations__.keys():
        raise UsageError(f"there is no option {name!r}; the options are {', '.join(Options.__annotations__)}")
    defines = options.get("defines", ())
    if isinstance(defines, Mapping):
        defines = [name if value is None else f"{name}={spell(value)}" for name, value in defines.items()]
    headers = dict(options.get("headers", {}))
    _texts("the headers' names and texts", [*headers, *headers.values()])
    return {
        **_source_fields(source),
        "kernels": _texts("kernels", kernels),
        "names": _texts("names", names),
        "emit": emit,
        "arch": str(options.get("arch") or ""),
        "header_mode": options.get("header_mode", "sliced"),
        "headers": headers,
        # A kernel may be compiled after the working folder has changed.
        "include_dirs": [os.path.abspath(path) for path in _texts("include_dirs", options.get("include_dirs", ()))],
        "defines": _texts("defines", defines),
        "options": _texts("options", options.get("options", ())),
        "strict": bool(options.get("strict")),
        "as_nvcc": bool(options.get("as_nvcc")),
    }


def compile(
    source: SourceLike,
    *,
    kernels: Sequence[str] = (),
    names: Sequence[str] = (),
    emit: Literal["cubin", "ptx", "ltoir", "tileir"] = "cubin",
    **options: Unpack[Options],
) -> Image:
    """Compiles CUDA C++ text, or a file that a Path names. It needs no GPU, and raises CompileError.

    If `kernels` names any, such as "scale<float>", the others are left out. `names` are more name expressions to lower.
    """
    return image_from(_core.Source(make_request(source, options, kernels, names, emit)).compile(True))


def profile(source: SourceLike, *, kernels: Sequence[str] = (), **options: Unpack[Options]) -> Report:
    """Compiles even if the result is cached, and tells where the time went and what the slice kept."""
    return image_from(_core.Source(make_request(source, options, kernels)).compile(False)).report


def cache_stats() -> CacheStats:
    """Describes the disk cache, which the command-line tool and the C++ library share."""
    return CacheStats(**_core.cache_stats())
