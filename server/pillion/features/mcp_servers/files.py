"""MCP servers as other tools write them down."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from pillion.config.file import ConfigFile
from pillion.domain.errors import sentence
from pillion.domain.forms import FormField, Option
from pillion.domain.record import JsonObject, fault_of
from pillion.domain.settings.mcp import McpServer, McpServerSettings
from pillion.domain.trust import Definition
from pillion.portable.programs import find_program
from pillion.workspace.project_files import FileProblem, Loaded, existing, jsonc, line_of, scripts_hash, text_of
from pillion.workspace.search_paths import SearchPath, SearchPaths

_TAKEN = ("command", "args", "env", "cwd", "url", "headers")


def defined_servers(config: ConfigFile, paths: SearchPaths, from_editor: Sequence[McpServer]) -> Loaded[McpServer]:
    """Every server. If the user's config and a repository name the same one, the user's is used."""
    loaded = _load_servers(paths)
    by_name = {name: McpServer(name, each, config.path, None) for name, each in config.read().mcp.servers.items()}
    for server in [*from_editor, *loaded.found]:
        by_name.setdefault(server.name, server)
    return Loaded(list(by_name.values()), loaded.problems)


def _load_servers(paths: SearchPaths) -> Loaded[McpServer]:
    """The servers of the project and of plugins. If two share a name, the earlier in the list is used."""
    loaded: Loaded[McpServer] = Loaded()
    for place in [*reversed(paths.project()), *paths.plugins()]:
        for path in existing(place.folder, ".mcp.json", ".vscode/mcp.json"):
            read_servers(path, place, loaded)
    return loaded


def with_needs(loaded: Loaded[McpServer], environ: Mapping[str, str]) -> Loaded[McpServer]:
    """Adds what each server would lack on this machine, as far as that shows without starting it."""
    for server in (each for each in loaded.found if each.settings.enabled):
        unset = sorted(set(re.findall(r"\$\{(?!CLAUDE_)([A-Z][A-Z0-9_]*)\}", str(server.settings))) - environ.keys())
        program = server.settings.command or ""
        lacking = re.fullmatch(r"[\w.-]+", program) and not find_program(program, {**environ, **server.settings.env})
        if needs := [f"the variable {name}" for name in unset] + [f"the program {program}"] * bool(lacking):
            text = f"{server.source}: the MCP server {server.name} needs {' and '.join(needs)}."
            values = {"variables": ", ".join(unset), "program": program if lacking else ""}
            loaded.unsupported.append(
                sentence("project.serverNeeds", text, path=server.source, name=server.name, **values)
            )
    return loaded


def read_servers(path: Path, place: SearchPath, loaded: Loaded[McpServer], text: str | None = None) -> dict[str, Any]:
    """Add the servers of one file to `loaded`. Returns the file's entries as they were written."""
    entries: dict[str, Any] = {}
    with loaded.reading(path):
        document = jsonc(text := text_of(path, place.within) if text is None else text)
        tops = [document[key] for key in ("mcpServers", "servers") if key in document]
        if not tops and document.keys() - {"inputs"} and place.origin != "plugin":
            raise FileProblem('this has neither "mcpServers" nor "servers"', 1).coded("project.noServers")
        for top in tops or [document] * (place.origin == "plugin"):
            if not isinstance(top, dict):
                raise FileProblem("the servers should be an object, with one entry for each name", 1).coded(
                    "project.serversNotAnObject"
                )
            entries |= top
        for name, entry in entries.items():
            with loaded.reading(path):
                try:
                    loaded.found.append(_server(name, entry, document, path, place))
                except ValidationError as error:
                    raise FileProblem(f"the server {name}: {fault_of(error)}", line_of(text, name)).coded(
                        "project.badServer", name=name, detail=fault_of(error)
                    ) from None
    return entries


def _server(name: str, entry: Any, document: JsonObject, path: Path, place: SearchPath) -> McpServer:
    settings = McpServerSettings.model_validate(_table(entry) if isinstance(entry, dict) else entry)
    env_file = entry["envFile"] if isinstance(entry.get("envFile"), str) else None
    shown = settings.model_dump(exclude_defaults=True) | ({"envFile": env_file} if env_file else {})
    text = "\n".join(f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in shown.items())
    scripts = scripts_hash([settings.command or "", *settings.args, env_file or ""], place.folder.resolve())
    definition = Definition(kind="mcpServer", name=name, source=str(path), text=text, scripts=scripts)
    declared = document.get("inputs")
    inputs = {each.get("id"): each for each in declared if isinstance(each, dict)} if isinstance(declared, list) else {}
    asked = tuple(_input(key, inputs.get(key, {})) for key in dict.fromkeys(re.findall(r"\$\{input:([^}]+)\}", text)))
    plugin = place.folder if place.origin == "plugin" else None
    return McpServer(name, settings, path, None if plugin else place.folder, definition, env_file, asked, plugin)


def _table(entry: JsonObject) -> JsonObject:
    table = {key: _as_text(entry[key]) for key in _TAKEN if entry.get(key)}
    kind = re.sub(r"[-_]|streamable", "", str(entry.get("type") or entry.get("transport") or "").lower())
    return table | ({"transport": kind} if kind else {}) | ({"enabled": False} if entry.get("disabled") is True else {})


def _as_text(value: Any) -> Any:
    """Turn numbers into text, because a port is often written as a number."""
    if isinstance(value, dict):
        return {key: _as_text(each) for key, each in value.items() if each is not None}
    if isinstance(value, list):
        return [*map(_as_text, value)]
    return json.dumps(value) if isinstance(value, int | float) else value


def _input(name: str, declared: JsonObject) -> FormField:
    choices = declared.get("options")
    options = (
        tuple(Option(value=each, label=each) for each in choices if isinstance(each, str))
        if isinstance(choices, list)
        else None
    )
    label = str(declared.get("description") or name)
    return FormField(
        name=name,
        label=label,
        type="choice" if options else "password" if declared.get("password") else "text",
        options=options,
        required=True,
        default=declared.get("default"),
    )
