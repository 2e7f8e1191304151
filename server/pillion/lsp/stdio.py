"""LSP frames on the process's standard streams. Threads do the waiting, so a slow editor never stalls a turn."""

import asyncio
import os
import queue
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import BinaryIO

MAX_FRAME = 64 * 1024 * 1024
_LONGEST_HEADER = 1024


class Stdio:
    """It takes descriptors 0 and 1 away, so that no stray `print` spoils a frame and no child steals a request."""

    def __init__(self) -> None:
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        with open(os.devnull, "rb") as nothing:  # noqa: PTH123
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        self._unsent: list[bytes] = []
        self._outgoing: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._writer = threading.Thread(target=self._write_frames, name="lsp-writer", daemon=True)
        self._writer.start()

    def listen(self, receive: Callable[[bytes | None], object], ended: Callable[[], object]) -> None:
        """Both are called on another thread. `receive` gets None for a frame that was too large."""

        def read() -> None:
            with suppress(RuntimeError):  # the event loop has closed
                with suppress(OSError):
                    for body in _frames(self._input):
                        receive(body)
                ended()

        threading.Thread(target=read, name="lsp-reader", daemon=True).start()

    def write(self, data: bytes) -> None:
        """On the event loop. Frames of one step leave together, since waking the writer costs more than a frame."""
        if not self._unsent:
            asyncio.get_running_loop().call_soon(self._hand_over)
        self._unsent.append(b"Content-Length: %d\r\n\r\n%s" % (len(data), data))

    def close(self) -> None:
        self._hand_over()
        self._outgoing.put(None)
        self._writer.join(timeout=2)

    def _hand_over(self) -> None:
        frames, self._unsent = self._unsent, []
        self._outgoing.put(b"".join(frames))

    def _write_frames(self) -> None:
        with suppress(OSError):  # the editor is gone, which the reader finds out too
            while (frames := self._outgoing.get()) is not None:
                self._output.write(frames)
                self._output.flush()


def _frames(stream: BinaryIO) -> Iterator[bytes | None]:
    length = None
    while line := stream.readline(_LONGEST_HEADER):
        name, _, value = line.partition(b":")
        if name.strip().lower() == b"content-length" and value.strip().isdigit():
            length = int(value)
        elif length is not None and not line.strip():
            if length <= MAX_FRAME:
                yield stream.read(length)
            else:
                yield None
                while length > 0 and (skipped := stream.read(min(length, 1 << 20))):
                    length -= len(skipped)
            length = None
