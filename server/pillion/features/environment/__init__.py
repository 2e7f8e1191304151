"""Tells the model where it works: the sandbox, the shell, the repository and the project's tools."""

from functools import partial

from pillion.controller import Chat
from pillion.domain.interfaces.contributions import Contribution, TurnContext
from pillion.domain.thread import Thread
from pillion.features.environment import project
from pillion.workspace.workspace import Workspace


def register(chat: Chat) -> None:
    app = chat.app

    async def contribute(context: TurnContext, workspace: Workspace) -> Contribution:
        if not (context.uses_tools and (roots := workspace.roots)):
            return Contribution()
        root, deny = roots[0], app.config.read().permissions.deny
        facts = [project.branch(root)]
        if context.offers("shell"):
            facts += [project.shell(app.sandbox.shell, await app.sandbox.summary(context.mode))]
            facts += [project.toolchain(root, app.environ)]
        since = _last_worked(chat.threads.open(context.thread_id).thread)
        return Contribution(
            list(filter(None, facts)),
            snapshots=[partial(project.snapshot, root, app.git, deny)],
            news=project.news(root, deny, since) if since else (),
        )

    chat.registry.contributors.append(contribute)


def _last_worked(thread: Thread) -> float | None:
    """When the latest turn of this branch that asked a model ended, in seconds."""
    ends = (turn.end.at for turn in thread.ancestry(thread.head) if turn.end and turn.steps)
    return next((at / 1000 for at in ends), None)
