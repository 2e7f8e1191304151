"""The folders around files that are written or deleted. Everything here blocks, and nothing here removes a byte."""

import os
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from pillion.domain.errors import ErrorInfo, sentence


def is_folder(path: Path) -> bool:
    """A link to a folder is not one."""
    return os.path.isdir(path) and not os.path.islink(path)  # noqa: PTH112, PTH114, these never raise


def obstacle_above(path: Path) -> Path | None:
    """The file or link that stands where the path needs a folder."""
    return next((each for each in reversed(path.parents) if os.path.lexists(each) and not is_folder(each)), None)


def obstacle(path: Path, leaving: Container[Path] = ()) -> ErrorInfo | None:
    """Why no file can be written at this path, even once the files in `leaving` are deleted."""
    if above := obstacle_above(path):
        if above in leaving:
            return None
        if above.is_symlink():
            return sentence(
                "disk.link", f"{path} now leads elsewhere, through a link, so it was left alone.", path=path
            )
        return sentence("disk.fileAbove", f"{path} cannot be made, as {above} is now a file.", path=path, above=above)
    if is_folder(path) and any(each not in leaving for each in files_in(path)):
        return sentence("disk.fullFolder", f"{path} is now a folder with other files in it.", path=path)
    return None


def files_in(folder: Path) -> Iterator[Path]:
    """All below it but folders. Links are not followed."""
    for entry in list(folder.iterdir()):
        yield from files_in(entry) if is_folder(entry) else [entry]


def missing(folders: Iterable[Path]) -> list[Path]:
    return sorted(folder for folder in folders if not is_folder(folder) or obstacle_above(folder))


def missing_above(paths: Iterable[Path]) -> list[Path]:
    """The folders that writing these files would make."""
    return missing({folder for path in paths for folder in path.parents})


def make(folders: Iterable[Path]) -> None:
    """One whose place a file or a link has taken is left out."""
    for folder in folders:
        with suppress(OSError):
            if not obstacle_above(folder):
                folder.mkdir(parents=True)


def remove_empty(folders: Iterable[Path]) -> None:
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            if not obstacle_above(folder) and is_folder(folder):
                folder.rmdir()


def remove_empty_tree(folder: Path) -> None:
    for inner, _, _ in os.walk(folder, topdown=False):
        Path(inner).rmdir()
