"""Instruction files: those for the whole chat, and those that apply once a file is touched."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pillion.domain.errors import ToolError, sentence
from pillion.workspace.globs import glob_matcher
from pillion.workspace.project_files import Loaded, existing, frontmatter, listed, markdown_in, named, text_of, words
from pillion.workspace.search_paths import SearchPath, SearchPaths
from pillion.workspace.workspace import names_of

MAX_CHARACTERS = 40_000
_IMPORT_DEPTH = 5
_CODE_OR_IMPORT = re.compile(r"^(```+|~~~+).*?^\1|`[^`\n]*`|(?<!\S)@((?:\\ |[^\s`])+)", re.DOTALL | re.MULTILINE)
_GLOB = r"(?:\{[^{}]*\}|[^,])+"
_NAMED_FILE = re.compile(r"(?i)(agents|claude|gemini)(\.\w+)?\.md")
_EVERYTHING = {"**", "**/*"}


@dataclass(frozen=True)
class Instruction:
    path: Path
    text: str


class Instructions:
    """The instruction files of one turn. `hidden` tells whether a deny rule keeps a file from being read.

    `standing` are always sent. `optional` are Cursor's rules that the model reads if their description fits.
    """

    def __init__(self, paths: SearchPaths, hidden: Callable[[Sequence[str]], bool]) -> None:
        self._hidden = hidden
        self._project = paths.project()
        self._seen: set[Path] = set()
        self._waiting: list[tuple[SearchPath, Path, tuple[str, ...]]] = []
        self._texts: set[str] = set()
        self.optional: list[Instruction] = []
        self.standing: Loaded[Instruction] = Loaded()
        for place in [SearchPath(paths.own, "user"), *self._project]:
            for path in [*_rule_files(place), *_folder_files(place.folder)]:
                self._take(place, path)

    def touched(self, file: Path) -> Loaded[Instruction]:
        """The instructions that apply to this file, less those that have been read already."""
        loaded: Loaded[Instruction] = Loaded()
        for place, path, globs in self._waiting:
            if file.is_relative_to(place.folder) and _matches(globs, file.relative_to(place.folder).as_posix()):
                self._read(path, place.within, loaded)
        if nearest := next((each for each in reversed(self._project) if each.folder in file.parents), None):
            for folder in reversed(file.parents[: file.parents.index(nearest.folder)]):
                for path in _folder_files(folder):
                    self._read(path, nearest.within, loaded)
                for path in _cursor_rules(folder):
                    with loaded.reading(path):
                        globs = _scope(path, frontmatter(text_of(path, nearest.within))[0])
                        if _matches(globs, file.relative_to(folder).as_posix()):
                            self._read(path, nearest.within, loaded)
        return loaded

    def _take(self, place: SearchPath, path: Path) -> None:
        with self.standing.reading(path):
            fields = frontmatter(text_of(path, place.within))[0] if path.parent != place.folder else {}
            if not _EVERYTHING.isdisjoint(globs := _scope(path, fields)):
                self._read(path, place.within, self.standing)
            elif globs:
                self._waiting.append((place, path, globs))
            elif description := words(fields, "description"):
                self.optional.append(Instruction(path, description))

    def _read(self, path: Path, within: Path | None, loaded: Loaded[Instruction], depth: int = 0) -> None:
        with loaded.reading(path):
            text, real = text_of(path, within), path.resolve()
            if real in self._seen or self._hidden(names_of(real, [each.folder for each in self._project])):
                return
            self._seen.add(real)
            if depth == 0 and not _NAMED_FILE.fullmatch(path.name):
                text = frontmatter(text)[1]
            imports = list(_imports(text, path.parent)) if depth < _IMPORT_DEPTH else []
            for each in imports:
                self._read(each, within, loaded, depth + 1)
            if len(text) > MAX_CHARACTERS:
                cut = f"{path}: only its first {MAX_CHARACTERS:,} characters are sent to the model."
                loaded.problems.append(sentence("project.cut", cut, path=path, limit=f"{MAX_CHARACTERS:,}"))
                text = f"{text[:MAX_CHARACTERS]}\n[Cut here. Read the file for the rest.]"
            if text.strip() in self._texts:  # projects keep one copy for each tool
                return
            self._texts.add(text.strip())
            if re.sub(r"(?m)^@\S+$", "", text).strip() or (text.strip() and not imports):
                loaded.found.append(Instruction(path, text.strip()))


def _folder_files(folder: Path) -> list[Path]:
    files = named(folder, "AGENTS.override.md", "AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md")
    overridden = bool(files) and files[0].name.lower() == "agents.override.md"
    return [path for path in files if not (overridden and path.name.lower() == "agents.md")]


def _rule_files(place: SearchPath) -> list[Path]:
    files = []
    for github in existing(place.folder, ".github"):
        files += [*named(github, "copilot-instructions.md"), *markdown_in(github / "instructions", ".instructions.md")]
    for claude in existing(place.folder, ".claude"):
        files += [*markdown_in(claude / "rules"), *named(claude, "CLAUDE.md")]
    files += [*named(place.folder, ".cursorrules", ".clinerules"), *_cursor_rules(place.folder)]
    for cline in existing(place.folder, ".clinerules"):
        found = markdown_in(cline, (".md", ".txt"))
        files += [path for path in found if path.relative_to(cline).parts[0] not in ("workflows", "hooks", "skills")]
    return files


def _cursor_rules(folder: Path) -> list[Path]:
    return [path for rules in existing(folder, ".cursor/rules") for path in markdown_in(rules, (".mdc", ".md"))]


def _scope(path: Path, fields: dict[str, Any]) -> tuple[str, ...]:
    """The globs of the files that a rule is for. It has none if only a person or the model can pick it."""
    if words(fields, "alwaysapply").lower() == "true":
        return ("**",)
    globs = tuple(glob for name in ("applyto", "paths", "globs") for glob in listed(fields, name, _GLOB))
    needs_globs = path.name.lower().endswith((".instructions.md", ".mdc")) or "alwaysapply" in fields
    return globs or (() if needs_globs else ("**",))


def _imports(text: str, folder: Path) -> Iterator[Path]:
    for found in _CODE_OR_IMPORT.finditer(text):
        with suppress(OSError, RuntimeError, ValueError):
            if (
                found[2]
                and (path := folder / Path(found[2].replace("\\ ", " ").rstrip(".,;:)")).expanduser()).is_file()
            ):
                yield path


def _matches(globs: Sequence[str], name: str) -> bool:
    with suppress(ToolError):
        return any(glob_matcher(glob)(name) for glob in globs)
    return False
