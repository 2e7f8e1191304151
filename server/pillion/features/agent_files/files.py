"""Reads the agent files of Claude Code and Copilot. A file can narrow an assistant's rights, and never widen them."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from pillion.domain.access.rules import FOREIGN_NAMES
from pillion.domain.assistants import Assistant
from pillion.domain.record import fault_of
from pillion.workspace.project_files import (
    FileProblem,
    Loaded,
    existing,
    frontmatter,
    listed,
    markdown_in,
    text_of,
    words,
)
from pillion.workspace.search_paths import SearchPath, SearchPaths

_TOOL = r"[\w*/.-]+(?:\([^)]*\))?"
_READ, _SEARCH, _RUN = ("read_file",), ("grep", "glob", "find_symbol", "search_code"), ("shell", "process")
_EDIT, _AGENTS = ("write_file", "edit_file"), ("*_agent", "*_agents", "agent_status")
# Beside FOREIGN_NAMES: Claude Code's older tools, and Copilot's tools and sets of tools.
_MEANINGS = {
    **dict.fromkeys(("notebookread", "readfile"), _READ),
    **dict.fromkeys(("ls", "search", "codebase", "usages"), _SEARCH),
    **dict.fromkeys(("multiedit", "notebookedit", "editfiles", "new"), _EDIT),
    **dict.fromkeys(("execute", "runcommands", "runtasks", "killshell", "bashoutput"), _RUN),
    **dict.fromkeys(("web", "fetch"), ("web_fetch", "web_search")),
    **dict.fromkeys(("agent", "task", "runsubagent"), _AGENTS),
    **dict.fromkeys(("todo", "todos", "taskcreate", "taskget", "tasklist", "taskupdate"), ("update_plan",)),
    "askuserquestion": ("ask_user",),
}
_NOT_SUPPORTED = ("hooks", "mcpservers", "mcp-servers", "memory", "handoffs", "skills", "initialprompt")


def load_agents(paths: SearchPaths) -> Loaded[Assistant]:
    """If two agents share a name, the project's is used, then the user's, then a plugin's."""
    loaded: Loaded[Assistant] = Loaded()
    for place, folder in _folders(paths):
        for path in markdown_in(folder):
            with loaded.reading(path):
                fields, body = frontmatter(text_of(path, place.within))
                if not fields:  # a README
                    continue
                body = re.sub(r"\$\{(\w+)\}", _filling(paths.plugin_variables(place)), body)
                agent = _agent(path, fields, body.strip())
                if any(each.name.casefold() == agent.name.casefold() for each in loaded.found):
                    agent = agent.model_copy(update={"name": f"{place.folder.name}:{agent.name}"})
                loaded.found.append(agent)
                loaded.goes_without(path, _gaps(fields))
    return loaded


def _folders(paths: SearchPaths) -> Iterator[tuple[SearchPath, Path]]:
    for place in reversed(paths.project()):
        yield from ((place, folder) for folder in existing(place.folder, ".claude/agents", ".github/agents"))
    yield from ((SearchPath(paths.home, "user"), folder) for folder in existing(paths.home, ".claude/agents"))
    yield from ((place, place.folder / "agents") for place in paths.plugins())


def _filling(variables: dict[str, str]) -> Any:
    return lambda found: variables.get(found[1], found[0])


def _agent(path: Path, fields: dict[str, Any], body: str) -> Assistant:
    named, barred = listed(fields, "tools", _TOOL), listed(fields, "disallowedtools", _TOOL)
    everything = "tools" not in fields or "*" in named
    tools = list(FOREIGN_NAMES) if everything else [tool for each in named for tool in _ours(each)]
    if "read" in named:  # Copilot's names are in lower case, and its `read` and `edit` are sets
        tools += ["glob"]
    if "edit" in named:
        tools += _EDIT
    without = {tool for each in barred for tool in _ours(each)}
    try:
        return Assistant(
            id=f"file-{hashlib.sha256(bytes(path)).hexdigest()[:12]}",
            name=words(fields, "name") or re.sub(r"(?i)(\.agent)?\.md$", "", path.name),
            note=words(fields, "description"),
            icon="file-code",
            file=str(path),
            system_prompt=body,
            mode="read-only" if words(fields, "permissionmode") == "plan" else None,
            tools=None if everything and not without else tuple(dict.fromkeys(t for t in tools if t not in without)),
            mcp_servers=None if everything else tuple(filter(None, map(_server, named))),
        )
    except ValidationError as error:
        raise FileProblem(fault_of(error)).coded("project.badField", detail=fault_of(error)) from None


def _ours(entry: str) -> tuple[str, ...]:
    """Pillion's tools for an entry such as `Read`, `Bash(git:*)` or `search/codebase`."""
    name = re.split(r"[(/]", entry)[0].lower()
    return _MEANINGS.get(name) or tuple(
        ours for ours, theirs in FOREIGN_NAMES.items() if name in (ours, theirs.lower())
    )


def _server(entry: str) -> str | None:
    """The MCP server in an entry such as `mcp__github__get_issue` or `github/*`."""
    found = re.match(r"mcp__(.+?)(?:__|$)|([\w.-]+)/", entry)
    return found[1] or found[2] if found and not _ours(entry) else None


def _gaps(fields: dict[str, Any]) -> Iterator[str]:
    named = [*listed(fields, "tools", _TOOL), *listed(fields, "disallowedtools", _TOOL)]
    unknown = (each.partition("(")[0] for each in named if each != "*" and not (_ours(each) or _server(each)))
    yield from (f"the tool {name}" for name in dict.fromkeys(unknown))
    # An assistant has a whole tool or none of it.
    scoped = (each for each in named if "(" in each and _ours(each))
    yield from (f"the pattern in {each} (the entry counts for the whole tool)" for each in scoped)
    yield from (f"`{name}`" for name in _NOT_SUPPORTED if name in fields)
    if (model := words(fields, "model")) not in ("", "inherit"):
        yield f"the model {model} (the chat's is used)"
