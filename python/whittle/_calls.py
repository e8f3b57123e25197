from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ._errors import UsageError

if TYPE_CHECKING:
    from ._kernels import Kernel


class Output:
    """Stands in a Call for an array that the framework allocates and the kernel fills. It may start as zeros."""

    def __init__(self, shape: int | Sequence[int], dtype: Any, *, zeroed: bool = False) -> None:
        self.shape = tuple(shape) if isinstance(shape, Sequence) else (shape,)
        self.dtype, self.zeroed = dtype, zeroed

    @classmethod
    def like(cls, array: Any, *, zeroed: bool = False) -> Output:
        """Has the shape and the type of another array."""
        return cls(array.shape, array.dtype, zeroed=zeroed)


class Call:
    """A launch that Kernel.bind has described, for torch_op or jax_function to make."""

    def __init__(self, kernel: Kernel, args: tuple[object, ...], config: dict[str, Any]) -> None:
        self.kernel, self.args, self.config = kernel, args, config


def outputs_of(call: object) -> list[Output]:
    if not isinstance(call, Call):
        raise UsageError(f"the function returned {call!r}, and must return kernel.bind(...)")
    outputs = [arg for arg in call.args if isinstance(arg, Output)]
    if not outputs:
        raise UsageError(
            f"the call of {call.kernel.name} has no whittle.Output among its arguments, so it has no result"
        )
    return outputs


def one_or_tuple(results: Sequence[Any]) -> Any:
    return results[0] if len(results) == 1 else tuple(results)


def spread_gradients(gradients: Sequence[Any], is_differentiable: Sequence[bool]) -> tuple[Any, ...]:
    """Gives each differentiable input its gradient, and the others None."""
    if len(gradients) != sum(is_differentiable):
        raise UsageError(
            f"backward has {len(gradients)} outputs, and needs one for each of the {sum(is_differentiable)} "
            "floating-point arrays among the inputs"
        )
    rest = iter(gradients)
    return tuple(next(rest) if wanted else None for wanted in is_differentiable)
