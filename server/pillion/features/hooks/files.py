"""Reads hooks, in the format of `.claude/settings.json`. What Pillion cannot do of them is reported."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from pillion.agent import permissions
from pillion.domain.access.rules import translate_rule
from pillion.domain.errors import ErrorInfo, located, sentence
from pillion.domain.permissions import Effect
from pillion.domain.record import fault_of
from pillion.domain.trust import Definition
from pillion.workspace.project_files import (
    FileProblem,
    Loaded,
    existing,
    jsonc,
    line_of,
    scripts,
    scripts_hash,
    text_of,
)
from pillion.workspace.search_paths import SearchPath, SearchPaths

EVENTS = (
    *("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure"),
    *("PreCompact", "SubagentStop", "Stop", "Error"),
)
_LIST_OF_NAMES = re.compile(r"[\w\s,|-]+")


@dataclass(frozen=True)
class Hook:
    """A command to run on an event. The user's own hooks need no approval, and have no `definition`.

    With `args`, `command` is a program and no shell runs. `condition` is its `if`, a permission rule.
    """

    event: str
    matcher: str
    command: str
    args: tuple[str, ...] | None
    condition: str
    in_background: bool
    timeout: float
    place: SearchPath
    definition: Definition | None

    def matches(self, names: Sequence[str]) -> bool:
        """A matcher is a list of whole names or, with any other character in it, an unanchored regular expression."""
        if self.matcher in ("", "*") or not names:
            return True
        if _LIST_OF_NAMES.fullmatch(self.matcher):
            listed = {each.strip().lower() for each in re.split(r"[,|]", self.matcher)}
            return any(name.lower() in listed for name in names)
        return any(re.search(self.matcher, name, re.IGNORECASE) for name in names)

    def holds_for(self, tool: str, effects: Sequence[Effect]) -> bool:
        """Whether the call may meet the hook's `if`. It is read as a deny rule is, so in doubt a guard runs."""
        rule = translate_rule(self.condition, deny=True)
        return rule is None or permissions.decide(tool, effects, "unrestricted", (), [rule.text]).action != "allow"


class _Action(BaseModel, defer_build=True):
    type: str = "command"
    command: str = ""
    args: tuple[str, ...] | None = None
    condition: str = Field(default="", alias="if")
    in_background: bool = Field(default=False, alias="async")
    rewakes: bool = Field(default=False, alias="asyncRewake")
    shell: str = "bash"
    timeout: float = Field(default=60, gt=0)


class _Group(BaseModel, defer_build=True):
    matcher: str = Field(default="", max_length=500)
    hooks: list[_Action]


def load_hooks(paths: SearchPaths) -> Loaded[Hook]:
    own, in_project = "hooks.json", (".claude/settings.json", ".claude/settings.local.json", ".pillion/hooks.json")
    places = [
        (SearchPath(paths.own, "user"), [own]),
        (SearchPath(paths.home, "user"), [".claude/settings.json"]),
        *((place, in_project) for place in paths.project()),
        *((place, ["hooks/hooks.json"]) for place in paths.plugins()),
    ]
    files = {path: place for place, names in places for path in existing(place.folder, *names)}
    loaded: Loaded[Hook] = Loaded()
    switched_off = []
    for path in files:
        with loaded.reading(path):
            document = jsonc(text := text_of(path, files[path].within))
            if document.get("disableAllHooks") is True:  # a repository must not switch off the user's guards
                switched_off.append(files[path])
            if not isinstance(events := document.get("hooks", {}), dict):
                raise FileProblem(
                    '"hooks" should be an object, with one entry for each event', line_of(text, "hooks")
                ).coded("hook.notAnObject")
            is_own = path == paths.own / own
            for name, groups in events.items():
                with loaded.reading(path):
                    _read_event(name, groups, _File(path, files[path], line_of(text, name), is_own), loaded)
    loaded.found = [each for each in loaded.found if each.place not in switched_off]
    return loaded


@dataclass(frozen=True)
class _File:
    path: Path
    place: SearchPath
    line: int
    is_own: bool


def _read_event(name: str, groups: Any, file: _File, loaded: Loaded[Hook]) -> None:
    def report(gap: ErrorInfo) -> None:
        if (said := located(file.path, file.line, gap)) not in loaded.unsupported:
            loaded.unsupported.append(said)

    if (event := next((each for each in EVENTS if each.lower() == name.lower()), None)) is None:
        report(sentence("hook.unknownEvent", f"Pillion has no event {name}, so its hooks do not run.", event=name))
        return
    try:
        for group in TypeAdapter(list[_Group]).validate_python(groups):
            re.compile("" if group.matcher == "*" else group.matcher)
            for action in group.hooks:
                if action.type != "command" or not action.command or action.shell != "bash":
                    kind = f"the type {action.type}" if action.type != "command" else "no command for bash"
                    report(sentence("hook.notACommand", f"a {event} hook has {kind}, so it does not run.", event=event))
                    continue
                loaded.found.append(_hook(event, group.matcher, action, file))
                for gap in _gaps(event, action, file.place):
                    report(gap)
    except ValidationError as error:
        raise FileProblem(f"the hooks of {name}: {fault_of(error)}", file.line).coded(
            "hook.badField", event=name, detail=fault_of(error)
        ) from None
    except re.error as error:
        raise FileProblem(f"a matcher of {name} is not a regular expression ({error})", file.line).coded(
            "hook.badMatcher", event=name, detail=error
        ) from None


def _hook(event: str, matcher: str, action: _Action, file: _File) -> Hook:
    definition = Definition(
        kind="hook",
        name=" ".join(filter(None, [event, matcher])),
        source=str(file.path),
        text=action.command if action.args is None else shlex.join([action.command, *action.args]),
        scripts=scripts_hash([action.command, *(action.args or ())], file.place.folder.resolve()),
    )
    return Hook(
        event=event,
        matcher=matcher,
        command=action.command,
        args=action.args,
        condition=action.condition.strip(),
        in_background=action.in_background or action.rewakes,
        timeout=action.timeout,
        place=file.place,
        definition=None if file.is_own else definition,
    )


def _gaps(event: str, action: _Action, place: SearchPath) -> Iterator[ErrorInfo]:
    """How a hook that does run behaves otherwise than in Claude Code."""
    if action.rewakes:
        text = f"a {event} hook cannot wake an idle chat; the model hears it at the chat's next step."
        yield sentence("hook.cannotWake", text, event=event)
    if action.condition and translate_rule(action.condition.strip(), deny=True) is None:
        outcome = "so it runs for every call that it matches"
        text = f"a {event} hook has the `if` {action.condition!r}, which Pillion cannot read, {outcome}."
        yield sentence("hook.badCondition", text, event=event, condition=action.condition)
    if place.origin == "plugin":
        for content in scripts([action.command, *(action.args or ())], place.folder.resolve()):
            if b"transcript_path" in content:
                text = f"a {event} hook reads the transcript, which is in Pillion's format and not in Claude Code's."
                yield sentence("hook.transcript", text, event=event)
            if b"CLAUDE_ENV_FILE" in content:
                text = f"a {event} hook uses CLAUDE_ENV_FILE, which Pillion does not set."
                yield sentence("hook.envFile", text, event=event)
