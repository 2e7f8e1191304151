"""The start of every request in a chat: the system prompt and the tools.

Invariant: they stay the same, byte for byte, until a compaction. A change would cost the provider's cache, and some
models refuse their own earlier thinking after one. What changes meanwhile is appended to the chat as an update.
"""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from pillion.agent import context
from pillion.agent.toolset import ToolSet
from pillion.domain.interfaces.contributions import Contribution
from pillion.domain.interfaces.tools import CALLER, ToolSpec
from pillion.domain.interfaces.turns import ActiveTurn
from pillion.domain.items import UPDATE, Attachment, Item
from pillion.domain.record import JsonObject
from pillion.domain.text import well_formed

_SHARE_OF_WINDOW = 0.15
_ASSUMED_WINDOW = 100_000
_HOW_TO_CALL = f"Call a tool that is not in your list through `{CALLER}`."
_TOOL = "tool "
_NEWS = " (now)"
_GONE = "This no longer applies."
_NO_ROOM = "This was left out to save room. Load or read it again if you need it."


@dataclass(frozen=True)
class Prefix:
    """`basis` stands for what no update can change, such as the model and the assistant's own prompt.

    `sections` are the parts of `system` that can be updated, by name.
    """

    basis: str
    system: str
    sections: dict[str, str]
    tools: Sequence[ToolSpec]

    @classmethod
    def from_setup(cls, setup: JsonObject) -> "Prefix | None":
        """From a step's stored setup. The first release stored no basis."""
        if "basis" not in setup:
            return None
        return cls(setup["basis"], setup["system"], setup["sections"], [ToolSpec(**each) for each in setup["tools"]])


@dataclass
class PrefixKeeper:
    """Holds a chat's prefix during a turn, and tells the model how the present differs from it.

    `role` opens the system prompt, and `sections` follow it. `clean` makes a text what it would be once stored.
    """

    turn: ActiveTurn
    basis: str
    role: str
    sections: Sequence[str]
    tools: ToolSet
    added: Contribution
    clean: Callable[[str], str]
    window: int | None
    cache: context.ContextCache
    _prefix: Prefix | None = field(default=None, init=False)
    _told_of: int | None = field(default=None, init=False)

    def resume(self, earlier: Prefix | None) -> None:
        """Go on with the prefix of the chat's last request, if updates can make up the difference."""
        if earlier and earlier.basis == self.basis:
            names = {spec.name for spec in earlier.tools}
            if CALLER in names or list(earlier.tools) == self.tools.specs:
                self._prefix = earlier

    def renew(self) -> None:
        """After a compaction the cache is lost anyway, so the next request starts afresh."""
        self._prefix = self._told_of = None

    async def current(self) -> Prefix:
        if self._prefix is None:
            snapshots = [await take() for take in self.added.snapshots]
            system = well_formed("\n\n".join(filter(None, [self.role, *self.sections, *snapshots])))
            self._prefix = Prefix(self.basis, system, self._named(self.sections), self.tools.specs)
        return self._prefix

    async def catch_up(self) -> Prefix:
        """Before a request: append what the model does not know yet, or has lost to a compaction."""
        prefix = await self.current()
        if self._told_of != len(self.tools.specs):  # nothing else changes within a turn
            self._told_of = len(self.tools.specs)
            history = self.turn.history()
            compacted = any(item.type == "compaction" for item in history)
            seen = self.cache.visible(history) if compacted else history
            lost = self._lost(history, seen) if compacted else ()
            if news := [*lost, *self._changes(prefix, seen), *self._news(prefix, seen)]:
                has_tools = any(each.name.startswith(_TOOL) for each in news)
                self.turn.tell(UPDATE, _HOW_TO_CALL * has_tools, attachments=news)
        return prefix

    def _changes(self, prefix: Prefix, seen: Sequence[Item]) -> list[Attachment]:
        updates = (each for each in _attachments(seen) if each.kind == UPDATE)
        told = {each.name: each.text for each in updates if not each.name.endswith(_NEWS)}
        offered, listed = self.tools.to_describe(prefix.tools), {spec.name: spec for spec in prefix.tools}
        same = {spec.name for spec in offered if _TOOL + spec.name not in told and spec == listed.get(spec.name)}
        known = prefix.sections | self._described(spec for spec in prefix.tools if spec.name not in same) | told
        now = self._named(self.sections) | self._described(spec for spec in offered if spec.name not in same)
        for name in known.keys() - now.keys():
            if not (name.startswith(_TOOL) and self.tools.has(name.removeprefix(_TOOL))):
                now[name] = _GONE
        changed = sorted(name for name, text in now.items() if known.get(name) != text)
        return [Attachment(kind=UPDATE, name=name, text=now[name]) for name in changed]

    def _news(self, prefix: Prefix, seen: Sequence[Item]) -> Iterable[Attachment]:
        for name, text in self._named(self.added.news).items():
            told = [each.text for each in _attachments(seen) if (each.kind, each.name) == (UPDATE, name + _NEWS)]
            if text not in (told[-1:] or self.clean(prefix.system).split("\n")):
                yield Attachment(kind=UPDATE, name=name + _NEWS, text=text)

    def _lost(self, history: Sequence[Item], seen: Sequence[Item]) -> list[Attachment]:
        """The features' lasting texts that are out of view. If they do not all fit, the latest come back."""
        in_view = {(each.kind, each.name) for each in _attachments(seen)}
        outputs = {item.output for item in seen if item.type == "tool"}
        found = (each for find in self.added.reminders for each in find(history))
        lasting = {(each.kind, each.name): each for each in found if each.text != _NO_ROOM}
        room = (self.window or _ASSUMED_WINDOW) * context.BYTES_PER_TOKEN * _SHARE_OF_WINDOW
        lost = []
        for key, each in reversed(lasting.items()):
            if key not in in_view and each.text not in outputs:
                fits = len(each.text) <= room
                room -= len(each.text) * fits
                lost.append(each if fits else each.model_copy(update={"text": _NO_ROOM}))
        return lost[::-1]

    def _named(self, texts: Sequence[str]) -> dict[str, str]:
        """A section is named by its first line, up to a colon."""
        named: dict[str, list[str]] = {}
        for text in (self.clean(well_formed(each)) for each in texts if each):
            named.setdefault(re.split(r":\s|\n", text, maxsplit=1)[0], []).append(text)
        return {name: "\n\n".join(parts) for name, parts in named.items()}

    def _described(self, specs: Iterable[ToolSpec]) -> dict[str, str]:
        return {_TOOL + spec.name: self.clean(json.dumps(vars(spec), ensure_ascii=False)) for spec in specs}


def _attachments(items: Iterable[Item]) -> Iterable[Attachment]:
    return (each for item in items if item.type == "user" for each in item.attachments or ())
