"""Reads skills and command files. Both are Markdown that a slash command puts before the model."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Literal

from pillion.domain.access.rules import from_foreign
from pillion.domain.errors import sentence
from pillion.domain.trust import Definition
from pillion.features.skills.templates import Expansion, expand
from pillion.workspace.project_files import (
    FileProblem,
    Loaded,
    existing,
    frontmatter,
    listed,
    markdown_in,
    named,
    text_of,
    words,
)
from pillion.workspace.search_paths import SearchPath, SearchPaths

Kind = Literal["skill", "command"]
MAX_NAME = 64
MAX_DESCRIPTION = 1_024
_SHARED_SKILLS = (".agents/skills", ".claude/skills")
_NOT_SUPPORTED = ("context", "agent", "model", "hooks")


@dataclass(frozen=True)
class Skill:
    """A skill, or a command file, which is a skill that only the user can run and that has no folder of its own.

    `rules` are its `allowed-tools`, as other tools write them.
    """

    name: str
    description: str
    body: str
    path: Path
    place: SearchPath
    kind: Kind
    hint: str = ""
    rules: tuple[str, ...] = ()
    for_user: bool = True
    for_model: bool = False
    unsupported: tuple[str, ...] = ()
    variables: Mapping[str, str] = field(default_factory=dict)

    @property
    def permissions(self) -> Definition | None:
        """What the user must trust before its rules apply. The `text` has one of Pillion's rules on each line."""
        rules = (expand(each, "", self.variables, 0).text for each in self.rules)
        text = "\n".join(filter(None, map(from_foreign, rules)))
        return Definition(kind="permissionRule", name=self.name, source=str(self.path), text=text) if text else None

    @property
    def qualified_name(self) -> str:
        """`plugin:name` for a plugin's, which runs it even where another has the plain name."""
        plugin = self.place.within if self.place.origin == "plugin" else None
        return f"{plugin.name}:{self.name}" if plugin and not self.name.startswith(f"{plugin.name}:") else self.name

    def is_called(self, name: str) -> bool:
        return name.casefold() in (self.name.casefold(), self.qualified_name.casefold())

    def expanded(self, arguments: str, thread_id: str, *, bash: bool) -> Expansion:
        first_number = 0 if self.place.folder.parent.name == ".claude" or self.place.origin == "plugin" else 1
        return expand(self.body, arguments, {**self.variables, "CLAUDE_SESSION_ID": thread_id}, first_number, bash=bash)


def load_skills(paths: SearchPaths) -> Loaded[Skill]:
    folders = _folders(paths, "skills", (*_SHARED_SKILLS, ".github/skills"), _SHARED_SKILLS)
    return _loaded(paths, folders, kind="skill")


def load_commands(paths: SearchPaths) -> Loaded[Skill]:
    shared = (".claude/commands", ".opencode/commands", ".github/prompts", ".cursor/commands", ".clinerules/workflows")
    return _loaded(paths, _folders(paths, "commands", shared, shared[:1]), kind="command")


def runnable(paths: SearchPaths) -> Loaded[Skill]:
    """The skills and commands that the user can run. A bundled one gives way to any other of its name."""
    skills, commands = load_skills(paths), load_commands(paths)
    found = _distinct(sorted([*skills.found, *commands.found], key=lambda each: each.place.origin == "bundled"))
    return Loaded(
        [each for each in found if each.for_user],
        skills.problems + commands.problems,
        skills.unsupported + commands.unsupported,
    )


def read_skill(place: SearchPath, path: Path, *, kind: Kind, text: str | None = None) -> Skill:
    fields, body = frontmatter(text_of(path, place.within) if text is None else text)
    stem = re.sub(r"(?i)(\.prompt)?\.md$", "", ":".join(path.relative_to(place.folder).parts))
    name = re.sub(r"\s+", "-", (words(fields, "name") or path.parent.name) if kind == "skill" else stem)
    description = words(fields, "description") or body.strip().partition("\n")[0].strip("# ")[:200]
    if len(name) > MAX_NAME:
        raise FileProblem(f"its name is over {MAX_NAME} characters", 2).coded("project.longName", limit=MAX_NAME)
    if not description:
        raise FileProblem("this is empty", 1).coded("project.empty")

    def says(name: str, *answers: str) -> bool:
        return words(fields, name).lower() in answers

    return Skill(
        name=name,
        description=description[:MAX_DESCRIPTION],
        body=body.strip(),
        path=path,
        place=place,
        kind=kind,
        hint=words(fields, "argument-hint"),
        rules=listed(fields, "allowed-tools", r"[\w*-]+(?:\([^)]*\))?"),
        for_user=not says("user-invocable", "false", "no"),
        for_model=kind == "skill" and not says("disable-model-invocation", "true", "yes"),
        unsupported=tuple(each for each in _NOT_SUPPORTED if words(fields, each) != "inherit" and each in fields),
    )


def _folders(
    paths: SearchPaths, name: str, in_project: Collection[str], in_home: Collection[str]
) -> Iterator[SearchPath]:
    """The folders of skills or of commands. If two files share a name, the one in the earlier folder is used.

    `name` is what Pillion and plugins call the folder. `in_project` and `in_home` are other tools' folders.
    """
    for place in reversed(paths.project()):
        for each in existing(place.folder, f".pillion/{name}", *in_project):
            yield SearchPath(each, "project", place.within)
    yield from (SearchPath(each, "user") for each in [*existing(paths.own, name), *existing(paths.home, *in_home)])
    yield from (SearchPath(place.folder / name, "plugin", place.within) for place in paths.plugins())


def _files(place: SearchPath, kind: Kind) -> list[Path]:
    if kind == "skill":
        return [path for each in sorted(place.folder.glob("[!.]*")) for path in named(each, "SKILL.md")]
    return markdown_in(place.folder, ".prompt.md" if place.folder.name == "prompts" else ".md")


@cache
def _bundled(kind: Kind) -> list[Skill]:
    place = SearchPath(Path(__file__).with_name("bundled") / f"{kind}s", "bundled")
    skills = (read_skill(place, path, kind=kind) for path in _files(place, kind))
    return [replace(each, variables={"CLAUDE_SKILL_DIR": str(each.path.parent)}) for each in skills]


def _loaded(paths: SearchPaths, folders: Iterator[SearchPath], *, kind: Kind) -> Loaded[Skill]:
    loaded: Loaded[Skill] = Loaded()
    files = [(place, path) for place in folders for path in _files(place, kind)]
    project = {"CLAUDE_PROJECT_DIR": str(roots[0])} if files and (roots := paths.workspace.roots) else {}
    for place, path in files:
        with loaded.reading(path):
            variables = {"CLAUDE_SKILL_DIR": str(path.parent), **project, **paths.plugin_variables(place)}
            loaded.found.append(skill := replace(read_skill(place, path, kind=kind), variables=variables))
            if skill.unsupported:
                fields = ", ".join(f"`{name}`" for name in skill.unsupported)
                text = f"{path}: Pillion goes without {fields}, and runs it in the chat itself."
                loaded.unsupported.append(sentence("project.runsInChat", text, path=path, gaps=fields))
    loaded.found = _distinct([*loaded.found, *_bundled(kind)])
    return loaded


def _distinct(skills: Iterable[Skill]) -> list[Skill]:
    """The first of each name. A plugin's later one stays too, as `plugin:name`."""
    by_name: dict[str, Skill] = {}
    for each in skills:
        if each.name.casefold() in by_name:
            each = replace(each, name=each.qualified_name)
        by_name.setdefault(each.name.casefold(), each)
    return list(by_name.values())
