"""config.toml: read whenever it changes, and edited without disturbing what the user wrote."""

import codecs
import errno
import os
import tomllib
from collections.abc import Callable, Iterable, Mapping, MutableMapping, Sequence
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any, NamedTuple

from pillion.config import saving
from pillion.config.parsing import MAX_BYTES, parse
from pillion.domain.access.rules import CORE_TOOLS, NETWORK, parse_rule
from pillion.domain.errors import ErrorInfo, PillionError
from pillion.domain.settings.root import Settings
from pillion.portable.stamps import FileStamps, Stamp

Document = MutableMapping[str, Any]


class _Reading(NamedTuple):
    content: bytes
    settings: Settings
    warnings: tuple[ErrorInfo, ...]
    stamp: Stamp | None = None


class ConfigFile:
    """A missing file is an empty one. `warnings` are those of the latest read."""

    def __init__(self, path: Path, tools: Sequence[str] = CORE_TOOLS) -> None:
        self.path = path
        self.tools = tools
        self.warnings: tuple[ErrorInfo, ...] = ()
        self._stamps = FileStamps(path)
        self._latest: _Reading | None = None

    def read(self) -> Settings:
        latest, stamp = self._latest, self._stamps.settled()
        if not (latest and stamp and stamp == latest.stamp):
            content = self._content()
            if not (latest and latest.content == content):
                self.warnings = ()
                latest = _Reading(content, *parse(self.path, content, self.tools))
            self._latest = latest = latest._replace(stamp=stamp)
        self.warnings = latest.warnings
        return latest.settings

    def edit(self, change: Callable[[Document], object]) -> None:
        """Blocks, as do all edits. Nothing is written if the file is broken before the change, or would be after it."""
        self._rewrite(lambda text: self._changed(text, change))

    def add_table(self, keys: Sequence[str], table: Mapping[str, Any]) -> None:
        """Does nothing where there is one already."""
        import tomlkit

        def insert(document: Document) -> None:
            reduce(lambda parent, key: parent.setdefault(key, {}), keys, document).update(table)

        def added(text: str) -> str:
            with suppress(KeyError):
                reduce(getitem, keys, tomllib.loads(text))
                return text
            # tomlkit can misplace a table whose parent is written with dotted keys; a header at the end is safe.
            gap = "" if not text or text.endswith("\n\n") else "\n" if text.endswith("\n") else "\n\n"
            body = tomlkit.dumps({key: inline(value) for key, value in table.items()})
            appended = f"{text}{gap}[{tomlkit.key(keys).as_string()}]\n{body}"
            try:
                tomllib.loads(appended)
            except tomllib.TOMLDecodeError:  # the parent is an inline table
                return self._changed(text, insert)
            return appended

        self._rewrite(added)

    def allow(self, rules: Iterable[str]) -> None:
        """A rule for a host is saved as an entry of `sandbox.allow_hosts`."""
        parsed = [parse_rule(rule, deny=False) for rule in rules]
        hosts = {rule.text: rule.pattern for rule in parsed if rule.tool == NETWORK and rule.pattern}
        self.set_listed("permissions", "allow", [rule.text for rule in parsed if rule.text not in hosts], present=True)
        self.set_listed("sandbox", "allow_hosts", hosts.values(), present=True)

    def set_listed(self, table: str, key: str, entries: Iterable[str], *, present: bool) -> None:
        """Put entries into a list, or take them out."""

        def change(document: Document) -> None:
            for entry in entries:
                if present and entry not in document.get(table, {}).get(key, []):
                    document.setdefault(table, {})
                    document[table].setdefault(key, [])
                    document[table][key].append(entry)
                while not present and entry in document.get(table, {}).get(key, []):
                    document[table][key].remove(entry)

        self.edit(change)

    def _changed(self, text: str, change: Callable[[Document], object]) -> str:
        import tomlkit

        with suppress(tomlkit.exceptions.TOMLKitError, tomllib.TOMLDecodeError):
            document = tomlkit.parse(text)
            change(document)
            written = tomllib.loads(changed := document.as_string())
            if written == _without_emptied(document.unwrap(), tomllib.loads(text), written):
                return changed
        message = f"Pillion cannot safely edit {self.path} as it is laid out; write its tables with [headers]."
        raise PillionError("config", message).coded("config.layout", path=self.path)

    def _rewrite(self, rewrite: Callable[[str], str]) -> None:
        with saving.locked(self.path):
            before = self._content()
            parse(self.path, before, self.tools)
            text = before.decode("utf-8-sig")
            crlf = 0 < text.count("\r\n") == text.count("\n")
            text = rewrite(text.replace("\r\n", "\n")).replace("\n", "\r\n") if crlf else rewrite(text)
            after = text.encode("utf-8-sig" if before.startswith(codecs.BOM_UTF8) else "utf-8", "replace")
            parse(self.path, after, self.tools)
            if after == before:
                return
            if before and not os.access(self.path, os.W_OK):
                raise PermissionError(errno.EACCES, "it is read-only")
            saving.replace(self.path, after, keep_mode=True)

    def _content(self) -> bytes:
        try:
            with self.path.open("rb") as file:
                return file.read(MAX_BYTES + 1)
        except FileNotFoundError:
            return b""
        except OSError as error:
            message = f"Pillion cannot read {self.path} ({error.strerror}); check that it is a file you may read."
            raise PillionError("config", message).coded(
                "file.unreadable", path=self.path, detail=error.strerror
            ) from error


def _without_emptied(meant: Any, before: Any, written: Any) -> Any:
    """A table with no header of its own leaves the text with its last entry. Any other empty table is a setting."""
    if not all(isinstance(each, dict) for each in (meant, before, written)):
        return meant
    kept = {key: _without_emptied(each, before.get(key), written.get(key, {})) for key, each in meant.items()}
    return {key: each for key, each in kept.items() if each != {} or key in written or not before.get(key)}


def inline(value: Any) -> Any:
    """A table within a table is written on one line, since a header of its own would need the whole path."""
    import tomlkit

    if not isinstance(value, Mapping):
        return value
    written = tomlkit.inline_table()
    written.update(value)
    return written
