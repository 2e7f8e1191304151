"""Reads the files that people write for assistants. A bad file costs only itself, and is named with its line."""

import hashlib
import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Generic, TypeVar

from pillion.domain.access.secrets import is_secret
from pillion.domain.errors import CodedError, ErrorInfo, located, sentence
from pillion.domain.text import well_formed_json
from pillion.workspace.text import with_lf

MAX_BYTES = 1 << 20
_MAX_FRONTMATTER = 20_000
_FRONTMATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_PLAIN_VALUE = re.compile(r"^([\w-]+):[ \t]+(?![\"'|>\s])(.*(?:\n[ \t]+\S.*)*)", re.MULTILINE)
_LISTS = ("paths", "applyto", "globs", "allowed-tools", "tools", "disallowedtools")
_Found = TypeVar("_Found")


class FileProblem(CodedError):
    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(f"{cause}.")
        self.line = line

    def at(self, path: object) -> ErrorInfo:
        return located(path, self.line, self.info)


@dataclass
class Loaded(Generic[_Found]):
    """What was read. `problems` are mistakes in the files, and `unsupported` is what Pillion cannot do of them."""

    found: list[_Found] = field(default_factory=list)
    problems: list[ErrorInfo] = field(default_factory=list)
    unsupported: list[ErrorInfo] = field(default_factory=list)

    @contextmanager
    def reading(self, path: Path) -> Iterator[None]:
        try:
            yield
        except FileProblem as problem:
            self.problems.append(problem.at(path))

    def goes_without(self, path: Path, gaps: Iterable[str]) -> None:
        if names := ", ".join(gaps):
            text = f"{path}: Pillion goes without {names}."
            self.unsupported.append(sentence("project.unsupported", text, path=path, gaps=names))


def text_of(path: Path, within: Path | None = None) -> str:
    """The text of a UTF-8 file. With `within`, a link that leads out of that folder or to a secret is refused."""
    try:
        real = path.resolve()
        if within and (is_secret(real) or not real.is_relative_to(within)):
            raise FileProblem("this leads to a secret file or outside the repository, so it was not read").coded(
                "project.leadsOut"
            )
        if not real.is_file() or real.stat().st_size > MAX_BYTES:
            raise FileProblem(f"this is not a file of at most {MAX_BYTES >> 20} MB, so it was not read").coded(
                "project.tooLarge", limit=MAX_BYTES >> 20
            )
        return with_lf(real.read_bytes().decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise FileProblem("this is not UTF-8; save it as UTF-8", error.object.count(b"\n", 0, error.start) + 1).coded(
            "project.notUtf8"
        ) from None
    except (OSError, RuntimeError) as error:
        raise FileProblem(f"this cannot be read ({error})").coded("project.unreadable", detail=error) from None


def named(folder: Path, *names: str) -> list[Path]:
    """The files of these names, in this order, in whatever letter case they were saved."""
    with suppress(OSError):
        present = {name.casefold(): name for name in sorted(os.listdir(folder), reverse=True)}  # noqa: PTH208, Paths are slow to make
        found = (folder / present[name.casefold()] for name in names if name.casefold() in present)
        return [path for path in found if not path.is_dir()]
    return []


def existing(folder: Path, *names: str) -> list[Path]:
    """Those of these relative paths that exist, or cannot be looked at, which their reader will report.

    Every turn looks for dozens that are missing, and making a Path for each would take longer than looking.
    """
    return [folder / name for name in names if not _is_missing(f"{folder}{os.sep}{name}")]


def markdown_in(folder: Path, suffix: str | tuple[str, ...] = ".md") -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.name.lower().endswith(suffix)) if folder.is_dir() else []


@lru_cache(64)
def jsonc(text: str) -> dict[str, Any]:
    """JSON with comments and trailing commas. Callers must not change the result."""
    import json5

    if not re.sub(r"(?s)//[^\n]*|/\*.*?\*/", "", text).strip():
        return {}
    try:
        value = json5.loads(text)
    except RecursionError:
        raise FileProblem("this nests too deeply").coded("project.tooDeep") from None
    except ValueError as error:
        found = re.match(r"<string>:(\d+) (.*)", str(error))
        detail, line = (found[2], int(found[1])) if found else (str(error), None)
        raise FileProblem(f"this is not valid JSON ({detail})", line).coded("project.notJson", detail=detail) from None
    if not isinstance(value, dict):
        raise FileProblem("this should be a JSON object", 1).coded("project.notAnObject")
    return well_formed_json(value)


def line_of(text: str, name: str) -> int:
    return text.count("\n", 0, max(text.find(json.dumps(name, ensure_ascii=False)), 0)) + 1


@lru_cache(512)
def frontmatter(text: str) -> tuple[dict[str, Any], str]:
    """The fields, in lower case and with all scalars as text, and the body. Callers must not change the result."""
    found = _FRONTMATTER.match(text)
    if found is None:
        if re.match(r"\s*---[ \t]*\n[\w-]+:", text):
            raise FileProblem("the frontmatter has no closing ---", 1).coded("frontmatter.unclosed")
        return {}, text
    if len(found[1]) > _MAX_FRONTMATTER:
        raise FileProblem(f"the frontmatter is over {_MAX_FRONTMATTER:,} characters", 1).coded(
            "frontmatter.tooLong", limit=f"{_MAX_FRONTMATTER:,}"
        )
    import yaml

    try:
        fields = yaml.load(_PLAIN_VALUE.sub(_quoted, found[1]), yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError) as error:
        line = getattr(getattr(error, "problem_mark", None), "line", 0) + text.count("\n", 0, found.start(1)) + 1
        detail = getattr(error, "problem", "odd text")
        raise FileProblem(f"the frontmatter is not valid YAML ({detail})", line).coded(
            "frontmatter.notYaml", detail=detail
        ) from None
    if not isinstance(fields, dict):
        raise FileProblem("the frontmatter should be lines of `name: value`", 2).coded("frontmatter.notFields")
    return {str(key).lower(): value for key, value in fields.items()}, text[found.end() :]


def words(fields: dict[str, Any], name: str) -> str:
    return " ".join(value.split()) if isinstance(value := fields.get(name), str) else ""


def listed(fields: dict[str, Any], name: str, entry: str) -> tuple[str, ...]:
    """A field's entries. It may be a YAML list, or text in which the pattern `entry` finds each one."""
    value = fields.get(name, [])
    found = re.findall(entry, value) if isinstance(value, str) else value
    return tuple(each.strip() for each in found if isinstance(each, str) and each.strip())


def scripts(commands: Iterable[str], folder: Path) -> Iterator[bytes]:
    """The contents of the files under `folder` that the commands name."""
    for command in commands:
        names = [command]
        with suppress(ValueError):
            names += shlex.split(command)
        for name in names:
            with suppress(OSError, ValueError, RuntimeError):
                path = (folder / re.sub(r"^\$\{?(\w+_(DIR|ROOT)|workspaceFolder)\}?/", "", name)).resolve()
                if path.is_relative_to(folder) and path.is_file() and path.stat().st_size <= 16 * MAX_BYTES:
                    yield path.read_bytes()


def scripts_hash(commands: Iterable[str], folder: Path) -> str:
    """A hash of those files, so that a changed script asks for approval again."""
    return hashlib.sha256(b"".join(scripts(commands, folder))).hexdigest()[:16]


def _is_missing(path: str) -> bool:
    try:
        os.stat(path)  # noqa: PTH116
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _quoted(found: re.Match[str]) -> str:
    """Quote a plain value. Real files leave colons, brackets and globs unquoted, which YAML would refuse."""
    name, value = found[1], found[2].rstrip()
    if name.lower() in _LISTS and value.startswith(("[", "#")):
        return found[0]
    if name.lower() != "description":
        value = re.sub(r"\s+#.*", "", value)
    return f"{name}: '" + value.replace("'", "''") + "'"
