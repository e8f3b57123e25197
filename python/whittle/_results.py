"""What a compile gives. These are not dataclasses, since importing those would slow `import whittle` down."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

from ._tables import Table, Tabular, duration


class Diagnostic(SimpleNamespace):
    """One message of the compiler. Its severity is "remark", "warning" or "error". A position of 0 is unknown."""

    severity: str
    file: str
    line: int
    column: int
    message: str


class Parameter(SimpleNamespace):
    name: str
    type: str
    size: int


class Resources(SimpleNamespace):
    registers: int
    shared_bytes: int
    stack_bytes: int
    spill_store_bytes: int
    spill_load_bytes: int


class KernelInfo(SimpleNamespace):
    """A kernel of an image. The driver knows it by its symbol. Only a cubin has resources."""

    name: str
    symbol: str
    parameters: list[Parameter]
    resources: Resources | None


class Phase(SimpleNamespace):
    name: str
    start: float
    seconds: float
    in_background: bool


class FileTokens(SimpleNamespace):
    """The file had `before` tokens after preprocessing, and the slice kept `after` of them."""

    file: str
    before: int
    after: int


class Report(Tabular, SimpleNamespace):
    """Says how one compile went. It prints as tables of the time in each phase, and of the largest files' tokens."""

    header_mode: str
    fallback_reason: str
    lenient: bool
    cache: str
    cache_key: str
    reused_index: bool
    seconds: float
    phases: list[Phase]
    tokens: list[FileTokens]

    def _tables(self) -> list[Table]:
        totals: dict[str, float] = {}
        for phase in self.phases:
            name = phase.name + (" (in the background)" if phase.in_background else "")
            totals[name] = totals.get(name, 0) + phase.seconds
        times = [[name, duration(seconds)] for name, seconds in [*totals.items(), ("total", self.seconds)]]
        tables = [Table(f"{self.header_mode} headers, cache {self.cache}", ["phase", "time"], times)]
        if self.tokens:
            largest = sorted(self.tokens, key=lambda file: -file.before)[:10]
            rows = [[file.file, str(file.before), str(file.after)] for file in largest]
            rows.append(["all files", str(sum(f.before for f in self.tokens)), str(sum(f.after for f in self.tokens))])
            tables.append(Table("tokens that NVRTC was given", ["file", "tokens", "kept"], rows))
        return tables


class Image(SimpleNamespace):
    """Compiled code. `emit` says what `code` is, `log` has the warnings, and `symbols` has the lowered `names`."""

    code: bytes
    emit: str
    arch: str
    log: str
    diagnostics: list[Diagnostic]
    kernels: list[KernelInfo]
    symbols: dict[str, str]
    report: Report

    def __repr__(self) -> str:
        return f"<Image: {len(self.code)} bytes of {self.emit} for {self.arch}, {[k.name for k in self.kernels]}>"


class CacheStats(SimpleNamespace):
    """Describes the disk cache. `files` counts the images, the header indexes and their bookkeeping."""

    folder: str
    images: int
    indexes: int
    files: int
    bytes: int
    max_bytes: int


def image_from(fields: dict[str, Any]) -> Image:
    image = Image(**fields)
    image.diagnostics = [Diagnostic(**entry) for entry in fields["diagnostics"]]
    image.kernels = [KernelInfo(**entry) for entry in fields["kernels"]]
    for kernel, entry in zip(image.kernels, fields["kernels"], strict=True):
        kernel.parameters = [Parameter(**parameter) for parameter in entry["parameters"]]
        kernel.resources = entry["resources"] and Resources(**entry["resources"])
    image.report = Report(**fields["report"])
    image.report.phases = [Phase(**entry) for entry in fields["report"]["phases"]]
    image.report.tokens = [FileTokens(**entry) for entry in fields["report"]["tokens"]]
    return image
