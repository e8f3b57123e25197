from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ._results import Diagnostic


class Error(Exception):
    """This is the base of Whittle's exceptions.

    `kind` is "compile", "usage", "environment", "driver" or "aborted". If a function of NVIDIA's failed, `call` is its
    name and `status` is what it returned.
    """

    kind: str = "usage"
    call: str = ""
    status: int = 0


class UsageError(Error, TypeError, ValueError):
    """An argument is wrong, or an input cannot be read."""


class CompileError(Error):
    """The source does not compile. The message is the log, followed by the hints."""

    log: str = ""
    diagnostics: Sequence[Diagnostic] = ()
    hints: Sequence[str] = ()


def from_core(kind: str, message: str, call: str, status: int) -> Error:
    error = {"compile": CompileError, "usage": UsageError}.get(kind, Error)(message)
    error.kind, error.call, error.status = kind, call, status
    return error


def add_log(error: CompileError, log: str, diagnostics: list[dict[str, Any]], hints: list[str]) -> None:
    error.log, error.hints = log, hints
    error.diagnostics = [Diagnostic(**fields) for fields in diagnostics]
