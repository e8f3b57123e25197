from __future__ import annotations

from collections.abc import Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from . import _core
from ._calls import Call
from ._compiling import Options, SourceLike, make_request
from ._results import Image, image_from
from ._spelling import spell

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Handles(SimpleNamespace):
    """The driver's CUfunction, CUmodule and CUcontext. They are valid while the Kernel lives."""

    function: int
    module: int
    context: int


class Kernel(_core.Launcher):
    """A kernel, which is compiled when it is first used. Call it to launch it, and index it with template arguments."""

    def __init__(self, program: Program, name: str) -> None:
        super().__init__(program._source, name)
        self.name = name
        self._program = program
        self._instantiations: dict[object, Kernel] = {}

    def __getitem__(self, arguments: object) -> Kernel:
        """Takes C++ text, numbers and dtypes, as in `kernel["float", 4]` or `kernel[x.dtype]`."""
        values = arguments if isinstance(arguments, tuple) else (arguments,)
        # The types are part of the key, since 1, 1.0 and True are equal in Python.
        key = arguments if isinstance(arguments, str) else (*map(type, values), *values)
        if key not in self._instantiations:
            self._instantiations[key] = self._program[f"{self.name}<{', '.join(map(spell, values))}>"]
        return self._instantiations[key]

    __iter__ = None  # Python would otherwise iterate by indexing, for ever.

    def bind(
        self,
        *args: object,
        grid: int | Sequence[int],
        block: int | Sequence[int],
        shared_bytes: int = 0,
        cluster: int | Sequence[int] | None = None,
        cooperative: bool = False,
    ) -> Call:
        """Describes a launch for torch_op or jax_function. An Output stands for each array that the kernel writes."""
        shape = {"grid": grid, "block": block, "cluster": cluster}
        return Call(self, args, {**shape, "shared_bytes": shared_bytes, "cooperative": cooperative})

    def compile(self) -> Image:
        """Returns the kernel's image, with its warnings, parameters and registers. This needs no GPU."""
        return image_from(self._program._source.compile_kernel(self.name))

    def load(self, device: int | None = None) -> Handles:
        """Compiles and loads the kernel now, on this device or the current one, and returns its raw handles."""
        function, module, context = self._handles(device)
        return Handles(function=function, module=module, context=context)

    def __repr__(self) -> str:
        return f"<Kernel {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Program.__getitem__, (self._program, self.name)


class Variable:
    """A `__device__` or `__constant__` variable as bytes, for `torch.as_tensor(v, device="cuda")` or `cupy.asarray`."""

    def __init__(self, program: Program, address: int, size: int) -> None:
        self._program = program
        self.__cuda_array_interface__ = {"version": 3, "data": (address, False), "shape": (size,), "typestr": "|u1"}


class Program:
    """The kernels of a source, as `program.scale` or `program["ns::scale"]`. They share the source's variables."""

    def __init__(self, request: dict[str, Any]) -> None:
        self._request = request
        self._source = _core.Source(request)
        self._kernels: dict[str, Kernel] = {}

    def __getitem__(self, name: str) -> Kernel:
        return self._kernels.get(name) or self._kernels.setdefault(name, Kernel(self, name))

    __iter__ = None

    def __getattr__(self, name: str) -> Kernel:
        if name.startswith("_"):  # Notebooks and pickle probe for such names.
            raise AttributeError(name)
        kernel = self.__dict__[name] = self[name]
        return kernel

    def variable(self, name: str, device: int | None = None) -> Variable:
        """Finds a variable of the source, on this device or the current one."""
        return Variable(self, *_core.variable(self._source, name, device))

    def __reduce__(self) -> tuple[Any, ...]:
        return Program, (self._request,)


def jit(source: SourceLike, **options: Unpack[Options]) -> Program:
    """Returns the kernels of CUDA C++ text, or of a file that a Path names. Each is compiled when it is first used."""
    return Program(make_request(source, options))
