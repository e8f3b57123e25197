from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

from . import _core
from ._calls import Call, Output, one_or_tuple, outputs_of, spread_gradients

_TARGET = "whittle_launch"


@functools.cache
def _register_handler() -> None:
    import jax

    jax.ffi.register_ffi_target(_TARGET, _core.xla_handler, platform="CUDA")


def _trace(call: Call) -> Sequence[Any]:
    """Checks the launch now, and leaves XLA to make it by its number once the arrays exist."""
    import jax
    import numpy

    def placeholder(arg: Any) -> object:
        if isinstance(arg, Output):
            dtype = jax.dtypes.canonicalize_dtype(arg.dtype)
            return _core.Placeholder(dtype.name, True, math.prod(arg.shape) * dtype.itemsize if arg.zeroed else 0)
        return _core.Placeholder(arg.dtype.name, False, 0) if isinstance(arg, jax.Array) else arg

    results = [jax.ShapeDtypeStruct(o.shape, jax.dtypes.canonicalize_dtype(o.dtype)) for o in outputs_of(call)]
    number = _core.trace_launch(call.kernel, tuple(map(placeholder, call.args)), _core.LaunchConfig(**call.config))
    arrays = [arg for arg in call.args if isinstance(arg, jax.Array)]
    return list(jax.ffi.ffi_call(_TARGET, results, vmap_method="sequential")(*arrays, launch=numpy.uint64(number)))


def _with_backward(describe: Callable[..., Call], backward: Callable[..., Call], args: Sequence[Any]) -> Sequence[Any]:
    import jax

    def with_numbers(arrays: Sequence[Any]) -> list[Any]:
        rest = iter(arrays)
        return [next(rest) if number is None else number[0] for number in numbers]

    def forward(*arrays: Any) -> Sequence[Any]:
        return _trace(describe(*with_numbers(arrays)))

    def differentiate(arrays: Sequence[Any], output_gradients: Sequence[Any]) -> tuple[Any, ...]:
        # JAX gives an integer output a gradient that holds nothing, where PyTorch gives zeros.
        outputs = outputs_of(describe(*with_numbers(arrays)))
        given = [
            jax.numpy.zeros(output.shape, output.dtype) if gradient.dtype == jax.dtypes.float0 else gradient
            for output, gradient in zip(outputs, output_gradients, strict=True)
        ]
        gradients = _trace(backward(*with_numbers(arrays), *given))
        return spread_gradients(gradients, [jax.numpy.issubdtype(array.dtype, jax.numpy.inexact) for array in arrays])

    numbers = [None if isinstance(arg, jax.Array) else (arg,) for arg in args]
    function: Any = jax.custom_vjp(forward)
    function.defvjp(lambda *arrays: (forward(*arrays), arrays), differentiate)
    return list(function(*(arg for arg in args if isinstance(arg, jax.Array))))


def jax_function(describe: Callable[..., Call], *, backward: Callable[..., Call] | None = None) -> Callable[..., Any]:
    """Makes a kernel a JAX function, which works under jax.jit. `describe` and `backward` are as for torch_op.

    A kernel's scalar arguments are fixed when JAX traces, so a jitted function must get them as static arguments.
    """
    import inspect

    import jax
    import numpy

    _register_handler()
    signature = inspect.signature(describe)

    def call(*args: Any, **keywords: Any) -> Any:
        bound = signature.bind(*args, **keywords)
        bound.apply_defaults()
        given = [jax.numpy.asarray(a) if isinstance(a, numpy.ndarray) and not a.dtype.names else a for a in bound.args]
        plan = functools.partial(describe, **bound.kwargs)
        return one_or_tuple(_trace(plan(*given)) if backward is None else _with_backward(plan, backward, given))

    return call
