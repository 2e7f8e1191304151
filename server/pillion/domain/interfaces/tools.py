"""The interface of a tool: prepare a call without any effect, then run it if the pipeline allows."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from pillion.domain.interfaces.outputs import Capture
from pillion.domain.items import Approval, FileChange, Image
from pillion.domain.permissions import Effect, Mode, Verdict
from pillion.domain.record import JsonObject
from pillion.domain.settings.permissions import PermissionSettings

PLAN_TOOL = "update_plan"
SKILL_TOOL = "skill"
CALLER = "call_tool"


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: JsonObject


@dataclass(frozen=True)
class ToolResult:
    output: str
    failed: bool = False
    images: tuple[Image, ...] = ()
    file_version: str | None = None


@dataclass(frozen=True)
class CallScope:
    """The circumstances of a call. `hidden` tells whether a deny rule keeps a file, by its names, from being read.

    `saved_output` is the folder of the chat's long outputs.
    `allow` are all the allow rules in force: the user's, the chat's and the turn's.
    `variables` are added to the environment of the call's command.
    """

    mode: Mode
    permissions: PermissionSettings
    vision: bool
    hidden: Callable[[Sequence[str]], bool]
    saved_output: Path | None = None
    allow: Sequence[str] = ()
    variables: Mapping[str, str] = field(default_factory=dict)


class RunningCall(Protocol):
    """What a call can do to its own item."""

    def show(self, text: str) -> None:
        """Stream output to the user. The result's output replaces it."""

    def capture(self) -> Capture:
        """A collector for output of any length. It may outlive the call."""

    async def record(
        self,
        changes: Sequence[FileChange],
        uncovered: Sequence[str] | None = None,
        folders: Sequence[str] | None = None,
        removed_folders: Sequence[str] = (),
    ) -> None:
        """Save the item's file changes and what they leave out, over earlier ones, and the folders that it changes.

        `folders` are those that it makes. Returns once all is on disk.
        """

    async def fetch(self, name: str, /, **arguments: Any) -> None:
        """Make another call, under the usual rules. The model gets its output as an attachment."""

    async def ask(self, question: str, choices: Sequence[str]) -> str | None:
        """Wait for the user's answer. None means that there will be none."""

    def judge(self, effects: Sequence[Effect], also_allowed: Iterable[str]) -> Verdict:
        """Decide on effects that show only once the call runs, by the rules as they are now."""

    async def confirm(self, text: str, verdict: Verdict) -> Approval:
        """Put that verdict's question to the user, in a notice. Once the turn has ended, the answer is no."""


@dataclass(frozen=True)
class PreparedCall:
    title: str
    effects: tuple[Effect, ...]
    run: Callable[[RunningCall], Awaitable[ToolResult]]
    diff: str | None = None


class Tool(Protocol):
    @property
    def spec(self) -> ToolSpec: ...

    @property
    def read_only(self) -> bool:
        """Such calls run beside each other. Any other call runs alone, in order."""

    async def prepare(self, arguments: JsonObject, scope: CallScope) -> PreparedCall:
        """Raises ToolError, as `run` may. The error must not quote a file that the user has yet to let it read."""
