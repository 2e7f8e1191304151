"""Tells from a file's times and size that it need not be read again."""

import os
import time
from pathlib import Path

COARSEST_TICK = 2.0  # seconds, on FAT
Stamp = tuple[int, ...]


class FileStamps:
    """Two quick saves can leave the same times, so a stamp counts only once it has outlasted a tick of any clock."""

    def __init__(self, path: Path) -> None:
        self._path = os.fspath(path)
        self._seen: tuple[Stamp, float] = ((), 0)

    def settled(self) -> Stamp | None:
        """Take it before reading the file. As long as the same one comes back, the file is as it was read."""
        try:
            status = os.stat(self._path)  # noqa: PTH116, this runs for every event
        except OSError:
            return None
        stamp, now = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns), time.monotonic()
        seen, since = self._seen
        if stamp != seen:
            self._seen = (stamp, now)
        return stamp if stamp == seen and now - since > COARSEST_TICK else None
