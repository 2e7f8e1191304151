"""Notes each request of a turn, so that it can be replayed and the next turn can begin as it did."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache

from pillion.agent.prefix import Prefix
from pillion.domain.errors import PillionError
from pillion.domain.events import now
from pillion.domain.interfaces.blobs import Blobs
from pillion.domain.interfaces.providers import ModelRequest
from pillion.domain.thread import TurnState
from pillion.domain.usage import Step, Usage


class StepNotes:
    """`clean` hides keys in what is stored."""

    def __init__(self, blobs: Blobs, clean: Callable[[str], str]) -> None:
        self._blobs = blobs
        self._clean = clean
        self._setup: tuple[Prefix, str] | None = None

    def last_prefix(self, turns: Iterable[TurnState]) -> Prefix | None:
        """The prefix of the latest request in these turns, newest first, unless a compaction came after it."""
        for turn in turns:
            sent = turn.steps[-1].through if turn.steps else 0
            if any(each.type == "compaction" and each.status == "completed" for each in turn.items[sent:]):
                return None
            if turn.steps and (blob := turn.steps[-1].setup):
                with suppress(PillionError):  # the blob is gone, which costs only the cache
                    return _stored_prefix(self._blobs.get, blob)
                return None
        return None

    def of(
        self,
        request: ModelRequest,
        prefix: Prefix,
        *,
        step: int,
        model: str,
        at: int,
        first_at: int | None,
        through: int,
        usage: Usage,
    ) -> Step:
        return Step(
            step=step,
            model=model,
            at=at,
            first_output=first_at and first_at - at,
            duration=now() - at,
            usage=usage,
            messages=len(request.history),
            through=through,
            setup=self._stored(request, prefix),
        )

    def _stored(self, request: ModelRequest, prefix: Prefix) -> str | None:
        if self._setup is None or self._setup[0] is not prefix:
            parameters = request.parameters.model_dump(mode="json", exclude_none=True)
            setup = {**vars(prefix), "tools": [*map(vars, prefix.tools)], "parameters": parameters}
            try:
                self._setup = prefix, self._blobs.put(self._clean(json.dumps(setup)).encode())
            except PillionError:  # the log reports a full disk
                return None
        return self._setup[1]


@lru_cache(8)
def _stored_prefix(read: Callable[[str], bytes], digest: str) -> Prefix | None:
    """A chat's turns mostly go on from the same one."""
    return Prefix.from_setup(json.loads(read(digest)))
