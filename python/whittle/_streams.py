from __future__ import annotations

from types import SimpleNamespace

from . import _core
from ._interop import stream_handle


class QueueState(SimpleNamespace):
    """A stream's launch queue at one moment. `free` more launches like the last one are sure not to block."""

    submitted: int
    completed: int
    pending: int
    capacity: int
    free: int


class Stream(_core.Stream):
    """A stream that knows how full its queue is. It counts the launches that get it as `stream=`."""

    def __init__(self, borrowed: object = None, *, device: int | None = None, exact: bool = False) -> None:
        """Makes a stream, or wraps a framework's or a raw handle. Unless `exact`, `pending` may be 63 too high."""
        super().__init__(None if borrowed is None else stream_handle(borrowed), device, exact)
        self._borrowed = borrowed

    @property
    def handle(self) -> int:
        """The driver's CUstream."""
        return self._handle()

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self.handle

    def queue(self) -> QueueState:
        """Does not wait for the stream. The first call on a machine measures the GPU, which takes about a second."""
        submitted, completed, pending, capacity, free = self._queue()
        return QueueState(submitted=submitted, completed=completed, pending=pending, capacity=capacity, free=free)

    def wait_below(self, depth: int, timeout: float | None = None) -> bool:
        """Waits until fewer than `depth` launches are pending. Returns False if `timeout` seconds passed first."""
        return self._wait_below(depth, timeout)

    def synchronize(self) -> None:
        """Waits for all of the stream's work."""
        self._synchronize()
