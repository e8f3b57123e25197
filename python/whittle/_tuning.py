from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from . import _core
from ._compiling import Options, SourceLike, make_request
from ._errors import UsageError
from ._kernels import Kernel, Program
from ._spelling import spell
from ._tables import Table, Tabular, duration

if TYPE_CHECKING:
    from typing_extensions import Unpack

Values = dict[str, Any]
Extent = int | Sequence[int]
_MOST_ROWS = 15


class Trial(SimpleNamespace):
    """What came of one variant. `seconds` is 0 if it has no time, and `reason` says why it was skipped."""

    values: Values
    outcome: str
    seconds: float
    reason: str


class Tuning(Tabular):
    """The result of tune. Call it with the kernel's arguments to launch the winner. It prints as a table."""

    def __init__(
        self, winner: Values, kernel: Kernel, config: Values, seconds: float, was_stored: bool, trials: list[Trial]
    ) -> None:
        self.winner, self.kernel, self.config = winner, kernel, config
        self.seconds, self.was_stored, self.trials = seconds, was_stored, trials

    def __call__(self, *args: object, **changes: Any) -> None:
        """Keywords such as `grid` or `stream` take the place of those in `config`."""
        self.kernel(*args, **{**self.config, **changes})

    def _tables(self) -> list[Table]:
        def first_rows(caption: str, header: list[str], rows: list[tuple[Trial, list[str]]]) -> Table:
            more = f" ({_MOST_ROWS} of {len(rows)})" if len(rows) > _MOST_ROWS else ""
            cells = [[*map(spell, trial.values.values()), *rest] for trial, rest in rows[:_MOST_ROWS]]
            return Table(caption + more, [*self.winner, *header], cells)

        timed = sorted((t for t in self.trials if t.seconds), key=lambda t: (t.outcome != "finalist", t.seconds))
        rows = [(t, [duration(t.seconds), f"{t.seconds / self.seconds:.2f}", t.outcome]) for t in timed]
        skipped = [(t, [t.outcome, t.reason]) for t in self.trials if not t.seconds]
        caption = "the fastest variants, as stored" if self.was_stored else "the fastest variants"
        tables = [first_rows(caption, ["time", "ratio", "outcome"], rows)]
        return [*tables, first_rows("skipped", ["outcome", "reason"], skipped)] if skipped else tables


class Search(SimpleNamespace):
    """The extension reads a search from this. In a variant's index, the last sweep varies fastest."""

    space: dict[str, list[Any]]
    shape: Values
    where: Callable[[Values], object] | None
    shows_progress: bool

    def values(self, index: int) -> Values:
        chosen = {}
        for name in reversed(self.space):
            index, position = divmod(index, len(self.space[name]))
            chosen[name] = self.space[name][position]
        return {name: chosen[name] for name in self.space}

    def admits(self, index: int) -> bool:
        return self.where is None or bool(self.where(self.values(index)))

    def keywords(self, index: int) -> Values:
        return {name: given(self.values(index)) if callable(given) else given for name, given in self.shape.items()}

    def config(self, index: int) -> _core.LaunchConfig:
        return _core.LaunchConfig(**self.keywords(index))

    def show_progress(self, done: int, total: int) -> None:
        if self.shows_progress:
            self.has_drawn = True
            print(f"\rtuning [{'#' * (30 * done // total):<30}] {done}/{total}", end="", file=sys.stderr, flush=True)


def _read_space(space: Mapping[str, Iterable[object]], launch_only: Collection[str]) -> dict[str, list[Any]]:
    for name, values in space.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise UsageError(f"the sweep {name} is {values!r}, and must be a list of values")
    for name in set(launch_only) - space.keys():
        raise UsageError(f"launch_only names {name!r}, which is not in the space")
    return {name: list(values) for name, values in space.items()}


def tune(
    source: SourceLike,
    kernel: str,
    space: Mapping[str, Iterable[object]],
    *,
    args: Sequence[object],
    grid: Extent | Callable[[Values], Extent],
    block: Extent | Callable[[Values], Extent],
    shared_bytes: int | Callable[[Values], int] = 0,
    cluster: Extent | Callable[[Values], Extent] | None = None,
    cooperative: bool = False,
    where: Callable[[Values], object] | None = None,
    launch_only: Collection[str] = (),
    expect: Mapping[str, object] | None = None,
    workspaces: Collection[str] = (),
    rtol: float | None = None,
    atol: float | None = None,
    problem: str | None = None,
    max_variants: int = 0,
    max_seconds: float = 0,
    launch_timeout: float = 10,
    flush_l2: bool = False,
    retune: bool = False,
    progress: bool | None = None,
    **options: Unpack[Options],
) -> Tuning:
    """Finds the fastest variant of a kernel that gives the right results, and remembers it.

    Each name of `space` is a macro, or a template argument if it stands in `kernel`, as in "gemm<TILE>". Names in
    `launch_only` are neither. `grid`, `block`, `shared_bytes`, `cluster` and `where` may be functions of a dict of the
    variant's values. The arrays that the kernel writes are restored afterwards. They are compared with `expect`, which
    maps a parameter's name to an array, or else with the first variant's, unless `workspaces` names them.

    The winner is stored under `problem`, which by default is made from the arguments' types, shapes and scalar values.
    The progress bar is shown by default in a terminal or a notebook.
    """
    lists = _read_space(space, launch_only)
    if not (max_variants >= 0 and 0 <= max_seconds <= 1e6 and 0 < launch_timeout <= 1e6):
        raise UsageError("max_variants, max_seconds or launch_timeout is out of range")
    shape = {"grid": grid, "block": block, "shared_bytes": shared_bytes, "cluster": cluster, "cooperative": cooperative}
    fixed_shape = {name: given for name, given in shape.items() if not callable(given)}
    search = Search(
        space=lists,
        sweeps=[(name, [spell(value) for value in values], name in launch_only) for name, values in lists.items()],
        shape=shape,
        where=where,
        expect=dict(expect or {}),
        workspaces=list(workspaces),
        rtol=rtol,
        atol=atol,
        problem=problem or repr([fixed_shape, [tuple(getattr(arg, "shape", ())) for arg in args], sorted(workspaces)]),
        has_own_problem=bool(problem),
        max_variants=max_variants,
        max_seconds=max_seconds,
        launch_timeout=launch_timeout,
        flush_l2=bool(flush_l2),
        retune=bool(retune),
        shows_progress=(sys.stderr.isatty() or "ipykernel" in sys.modules) if progress is None else progress,
        has_drawn=False,
    )
    request = make_request(source, options, [kernel])
    try:
        index, seconds, was_stored, trials, name, defines = _core.tune(_core.Source(request), tuple(args), search)
    finally:
        if search.has_drawn:
            print(file=sys.stderr)
    winner = Program({**request, "kernels": [], "defines": defines})[name]
    results = [Trial(values=search.values(i), outcome=outcome, seconds=s, reason=why) for i, outcome, s, why in trials]
    return Tuning(search.values(index), winner, search.keywords(index), seconds, was_stored, results)
