from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import Any

from . import _core
from ._calls import Call, Output, one_or_tuple, outputs_of, spread_gradients
from ._errors import UsageError

_SCHEMA_TYPES = {"int": "SymInt", "float": "float", "bool": "bool"}


def _schema_of(describe: Callable[..., Call]) -> list[str]:
    """A parameter is a tensor unless its annotation or its default is a number's."""
    import inspect

    entries = []
    for parameter in inspect.signature(describe).parameters.values():
        if parameter.kind not in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            raise UsageError(f"an operator's parameters must be positional, and {parameter} is not")
        hint = type(parameter.default) if parameter.annotation is parameter.empty else parameter.annotation
        name, _, alternative = (hint.__name__ if isinstance(hint, type) else str(hint)).partition(" | ")
        kind = _SCHEMA_TYPES.get(name, "Tensor") + ("?" if alternative == "None" or parameter.default is None else "")
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
        entries.append(f"{kind} {parameter.name}{default}")
    return entries


def _define(name: str, schema: Sequence[str], describe: Callable[..., Call]) -> Any:
    import torch

    def allocate(call: Call, inputs: Sequence[Any]) -> list[Any]:
        first = next((value for value in inputs if isinstance(value, torch.Tensor)), None)
        device = "cuda" if first is None else first.device
        return [
            (torch.zeros if o.zeroed else torch.empty)(o.shape, dtype=o.dtype, device=device) for o in outputs_of(call)
        ]

    def run(*inputs: Any) -> list[Any]:
        call = describe(*(value.contiguous() if isinstance(value, torch.Tensor) else value for value in inputs))
        results = allocate(call, inputs)
        rest = iter(results)
        # The operator promises PyTorch to write nothing but its outputs.
        args = [next(rest) if isinstance(arg, Output) else _core.ReadOnly(arg) for arg in call.args]
        call.kernel(*args, **call.config)
        return results

    operator = torch.library.custom_op(name, run, mutates_args=(), schema=f"({', '.join(schema)}) -> Tensor[]")
    operator.register_fake(lambda *inputs: allocate(describe(*inputs), inputs))
    return operator


def _add_backward(operator: Any, name: str, schema: Sequence[str], backward: Callable[..., Call]) -> None:
    import torch

    # It is an operator too, so that torch.compile can trace the backward pass.
    inputs = [entry.partition("=")[0] for entry in schema]
    gradients_of = _define(
        name + "_backward",
        [*inputs, "Tensor[] output_gradients"],
        lambda *all: backward(*all[:-1], *(gradient.contiguous() for gradient in all[-1])),
    )

    def save(ctx: Any, inputs: Sequence[Any], output: Sequence[Any]) -> None:
        ctx.others = [None if isinstance(value, torch.Tensor) else (value,) for value in inputs]
        ctx.save_for_backward(*(value for value in inputs if isinstance(value, torch.Tensor)))

    def differentiate(ctx: Any, output_gradients: list[Any]) -> tuple[Any, ...]:
        tensors = iter(ctx.saved_tensors)
        inputs = [next(tensors) if other is None else other[0] for other in ctx.others]
        is_differentiable = [
            isinstance(value, torch.Tensor) and (value.is_floating_point() or value.is_complex()) for value in inputs
        ]
        return spread_gradients(gradients_of(*inputs, output_gradients), is_differentiable)[: len(ctx.needs_input_grad)]

    operator.register_autograd(differentiate, setup_context=save)


def torch_op(
    describe: Callable[..., Call], *, backward: Callable[..., Call] | None = None, name: str | None = None
) -> Callable[..., Any]:
    """Makes a kernel a PyTorch operator, which works under torch.compile.

    `describe` takes the operator's inputs and returns `kernel.bind(...)`, with an Output for each result. It may look
    at their shapes and types, but not at their values. `backward` takes the same inputs and then the gradient of each
    result. It has an Output for the gradient of each floating-point input.

    With a `name` like "library::operator", torch.compile can reuse its work in later processes. Change the name
    whenever you change the outputs' shapes or types, or `backward`.
    """
    # PyTorch caches compiled graphs by their operators' names, and cannot see that an output's shape has changed.
    name = name or f"whittle::op_{os.urandom(8).hex()}"
    schema = _schema_of(describe)
    operator = _define(name, schema, describe)
    if backward is not None:
        _add_backward(operator, name, schema, backward)

    def call(*args: Any, **keywords: Any) -> Any:
        return one_or_tuple(operator(*args, **keywords))

    return call
