"""The `shell` tool: one command, from start to exit."""

import asyncio
import sys
from functools import partial

from pydantic import Field

from pillion.domain.interfaces.tools import CallScope, PreparedCall, RunningCall, ToolResult
from pillion.domain.record import JsonObject
from pillion.tools.arguments import Arguments
from pillion.tools.commands.launch import Launch, Launcher, titled
from pillion.tools.commands.output import LiveView, TerminalText, pump
from pillion.workspace.tracking import UNLISTED, Tracker

_CUT_OFF = "What a command changed before Pillion was stopped."


class _Shell(Arguments):
    command: str = Field(pattern=r"\S")
    cwd: str = ""
    timeout: float = Field(default=120, gt=0, le=3600, description="Seconds, default 120")
    unsandboxed: bool = Field(default=False, description="Ask to leave the sandbox, as a last resort")
    hosts: list[str] = Field(default=[], max_length=16, description="Ask at once for each host[:port] it will need")


class ShellTool:
    read_only = False

    def __init__(self, launcher: Launcher, tracker: Tracker) -> None:
        self._tracker = tracker
        self._launcher = launcher
        shell = launcher.shell
        self.spec = _Shell.spec(
            "shell",
            f"Run a {'bash' if shell.is_bash else shell.name} command in the workspace root, or cwd, and wait."
            f" No stdin; each call is a new shell.{'' if sys.platform == 'win32' else ' Temp files go in $TMPDIR.'}"
            " Use `process` for what keeps running.",
        )

    async def prepare(self, arguments: JsonObject, scope: CallScope) -> PreparedCall:
        given = _Shell.parse(arguments)
        cwd = self._launcher.folder(given.cwd)
        launch = await self._launcher.plan(
            given.command, scope, unsandboxed=given.unsandboxed, hosts=given.hosts, cwd=cwd
        )
        run = self._run if launch.only_inspects else self._run_tracked
        return PreparedCall(titled(given.command, given.cwd), launch.effects, partial(run, launch, given.timeout))

    async def _run_tracked(self, launch: Launch, timeout: float, call: RunningCall) -> ToolResult:
        await call.record((), (_CUT_OFF,))
        looks = await self._tracker.before()
        try:
            return await self._run(launch, timeout, call)
        finally:  # an interrupted command may have changed files too
            found = await self._tracker.after(looks)
            await call.record(found.changes, (*found.uncovered, UNLISTED), found.folders, found.removed_folders)

    async def _run(self, launch: Launch, timeout: float, call: RunningCall) -> ToolResult:
        notes = [await self._launcher.unsaved_note()]
        capture = TerminalText(call.capture())
        child = await self._launcher.start(launch, call)
        reading = asyncio.create_task(pump(child.stdout, capture.add, LiveView(call.show).add))
        code = None
        try:
            async with self._launcher.questions.timeout(timeout, child):
                code = await child.wait()
        except TimeoutError:
            notes.append(f"Stopped after {timeout:g} seconds. Raise the timeout, or use `process`.")
        finally:
            try:
                await child.kill()
                await reading  # `kill` closed the pipe, whoever still held it
            finally:
                reading.cancel()
        output = await capture.take()
        if code:
            notes.append(f"Exit code {code}" if code > 0 else f"Ended by signal {-code}")
        notes += self._launcher.sandbox_notes(launch, output, failed=bool(code))
        if code is not None and child.ended:
            notes.append("What it left in the background was stopped. Use `process` to keep something running.")
        footer = "\n".join(f"[{note}]" for note in notes if note)
        separator = "\n" if footer and output and not output.endswith("\n") else ""
        return ToolResult(output + separator + footer or "[No output]", failed=code != 0)
