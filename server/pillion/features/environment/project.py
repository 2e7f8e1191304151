"""Short facts about a project. All but `snapshot` may be read at every turn, so they start no program."""

import asyncio
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from pillion.agent import permissions
from pillion.domain.errors import PillionError
from pillion.domain.text import printable, well_formed
from pillion.sandbox.shells import Shell
from pillion.workspace.git import Git, in_repository
from pillion.workspace.project_files import existing
from pillion.workspace.workspace import names_of

_LIST_CHARACTERS = 300
_STATUS_SECONDS = 2
_REFLOG_TAIL = 8_192
_ENVIRONMENTS = (".venv/pyvenv.cfg", "venv/pyvenv.cfg", "env/pyvenv.cfg")
_MANAGERS = {
    "uv.lock": "uv",
    "poetry.lock": "poetry",
    "Pipfile.lock": "pipenv",
    "pdm.lock": "pdm",
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
    "Cargo.toml": "cargo",
    "go.mod": "go",
    "Gemfile.lock": "bundler",
    "composer.lock": "composer",
    "gradlew": "./gradlew",
    "pom.xml": "maven",
}
_CLUTTER = (".git", ".DS_Store", "__pycache__", ".pillion")


def shell(found: Shell, sandbox: str) -> str:
    syntax = "" if found.is_bash else ", on Windows. There is no bash, so write commands in this shell's syntax"
    return f"Shell: {found.name}{syntax}. {sandbox}".strip()


def branch(root: Path) -> str:
    with suppress(OSError):
        head = _first_line(_git_folder(root) / "HEAD")
        on_branch = head.startswith("ref: refs/heads/")
        return f"Git branch: {head.removeprefix('ref: refs/heads/') if on_branch else 'none (detached)'}"
    return ""


def toolchain(root: Path, environ: Mapping[str, str]) -> str:
    facts = []
    active = environ.get("VIRTUAL_ENV") or environ.get("CONDA_PREFIX")
    own = next((each.parent.name for each in existing(root, *_ENVIRONMENTS)), None)
    if own and not (active and Path(active) == root / own):
        facts.append(f"the virtual environment {own} is not activated, so run its programs by their path")
    if active:
        facts.append(f"the Python environment {active} is active")
    if managers := dict.fromkeys(_MANAGERS[each.name] for each in existing(root, *_MANAGERS)):
        facts.append(f"packages are managed with {', '.join(managers)}")
    return f"Environment: {'; '.join(facts)}." if facts else ""


async def snapshot(root: Path, git: Git, deny: Sequence[str]) -> str:
    """The top of the tree and git's status. The model's own edits change both, so only `news` corrects them."""
    hidden, lines = permissions.hidden(deny), []
    with suppress(OSError):
        lines.append(_top(root, deny))
    if in_repository(root):
        with suppress(PillionError, TimeoutError):
            async with asyncio.timeout(_STATUS_SECONDS):
                status = await _status(root, git)
            top = next(each for each in (root, *root.parents) if (each / ".git").exists())
            changed = [each.strip() for each in status if not hidden(names_of(top / each[3:], [root]))]
            lines.append(f"Git status, at the start: {_brief(changed) or 'clean'}")
    return "\n".join(lines)


def news(root: Path, deny: Sequence[str], since: float) -> list[str]:
    """What others have done to outdate the snapshot since the model last worked, going by the times of files."""
    found = []
    with suppress(OSError):
        if root.stat().st_mtime > since:
            found.append(_top(root, deny))
    with suppress(OSError):
        if (moves := _git_folder(root) / "logs" / "HEAD").stat().st_mtime > since and (move := _last_move(moves)):
            found.append(f"Git status: out of date, as files you read may be. {move}")
    return found


def _top(root: Path, deny: Sequence[str]) -> str:
    hidden = permissions.hidden(deny)
    with os.scandir(root) as entries:
        names = [each.name + "/" * each.is_dir() for each in entries if each.name not in _CLUTTER]
    shown = [name for name in names if not (deny and hidden(names_of(root / name, [root])))]
    return f"Top of the folder: {_brief(sorted(shown, key=_visible_first)) or 'empty'}"


def _git_folder(root: Path) -> Path:
    """A worktree names its folder in the file `.git`. Outside a repository, the path does not exist."""
    git = next((found for each in chain([root], root.parents) for found in existing(each, ".git")), root / ".git")
    return git.parent / _first_line(git).removeprefix("gitdir: ") if git.is_file() else git


def _last_move(reflog: Path) -> str | None:
    """Only the first word of the log's message is told, since the rest can hold a remote's address and password."""
    with reflog.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - _REFLOG_TAIL, 0))
        moves = re.findall(r"(?m)^\w+ (\w{8})\w* [^\t\n]*\t([a-z-]{1,20})", file.read().decode(errors="replace"))
    return f"After a git {moves[-1][1]} since your last turn, HEAD is {moves[-1][0]}." if moves else None


async def _status(root: Path, git: Git) -> list[str]:
    """Nobody was asked, so the programs that a repository can configure as filters must not run."""
    filters = [name for name in await git.names(root, "config", "--list", "--name-only") if name.startswith("filter.")]
    variables = {"GIT_OPTIONAL_LOCKS": "0", "GIT_CONFIG_COUNT": str(len(filters))}
    for number, name in enumerate(filters):
        variables |= {f"GIT_CONFIG_KEY_{number}": name, f"GIT_CONFIG_VALUE_{number}": ""}
    return await git.names(root, "status", "--porcelain", "--no-renames", "--ignore-submodules", ".", **variables)


def _first_line(path: Path) -> str:
    with path.open("rb") as file:
        return file.readline(4_096).decode(errors="replace").strip()


def _visible_first(name: str) -> tuple[bool, str]:
    return name.startswith("."), name.casefold()


def _brief(entries: Sequence[str]) -> str:
    shown: list[str] = []
    for entry in entries:
        if sum(len(each) + 2 for each in shown) + len(entry) > _LIST_CHARACTERS:
            shown.append(f"and {len(entries) - len(shown)} more")
            break
        shown.append(printable(well_formed(entry)).replace("\n", "\\n"))
    return ", ".join(shown)
