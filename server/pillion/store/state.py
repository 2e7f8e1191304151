"""`state.jsonl`: assistants, groups, templates, schedules and tasks.

Invariants: a change names only the fields that it sets, so windows never undo each other, and no patch revives what
was deleted.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Generic, Literal, TypeVar

from pydantic import ValidationError

from pillion.domain.assistants import Assistant, Group, Template
from pillion.domain.errors import ErrorInfo, PillionError, sentence
from pillion.domain.record import JsonObject, Record
from pillion.domain.schedules import Schedule
from pillion.domain.tasks import Task
from pillion.portable.files import flush_to_disk
from pillion.store.files import lock_at, make_private, reporting
from pillion.store.jsonl import JsonlFile, salvage

FORMAT = 1
Row = TypeVar("Row", Assistant, Group, Template, Schedule, Task)


class _Line(Record):
    kind: str
    format: int | None = None
    table: str | None = None
    id: str | None = None
    set: JsonObject | None = None
    unset: tuple[str, ...] | None = None


class State:
    """`shipped` are rows that exist before the first line, by table."""

    def __init__(self, path: Path, shipped: Callable[[], Mapping[str, tuple[Record, ...]]]) -> None:
        self.path = path
        self.assistants = Table(self, "assistants", Assistant)
        self.groups = Table(self, "groups", Group)
        self.templates = Table(self, "templates", Template)
        self.schedules = Table(self, "schedules", Schedule)
        self.tasks = Table(self, "tasks", Task)
        self._shipped = shipped
        self._lock = lock_at(path.with_suffix(".lock"))
        self._file = JsonlFile(path)
        self._format = FORMAT
        self._damaged: list[int] = []
        self._tables: dict[str, dict[str, JsonObject | None]] = {}

    @property
    def warnings(self) -> tuple[ErrorInfo, ...]:
        self._catch_up()
        if self._format > FORMAT:
            return (_too_new().info,)
        lines = ", ".join(map(str, self._damaged[:10]))
        text = f"Damaged records were skipped in {self.path}, at line {lines}."
        return (sentence("storage.damaged", text, path=self.path, lines=lines),) if lines else ()

    def rows(self, table: str) -> dict[str, JsonObject | None]:
        """None is a tombstone."""
        self._catch_up()
        return self._tables.setdefault(table, {})

    @contextmanager
    def locked(self) -> Iterator[None]:
        """What is read within stays true until the end, and what is written is durable by then."""
        with reporting(self.path):
            make_private(self.path.parent)
            with self._lock:
                yield

    def write(self, kind: Literal["create", "patch", "delete"], table: str, row_id: str, fields: JsonObject) -> None:
        given = {key: value for key, value in fields.items() if value is not None}
        unset = tuple(key for key in fields if key not in given)
        with self.locked():
            self._catch_up()
            if self._format > FORMAT:
                raise _too_new()
            self._file.end_torn_line()
            writer = JsonlFile(self.path)  # a change that fails is reported, and not tried again unasked
            if not self._file.offset:
                writer.queue(_Line(kind="state.created", format=FORMAT))
            writer.queue(_Line(kind=kind, table=table, id=row_id, set=given or None, unset=unset or None))
            writer.write(create=True)
            flush_to_disk(self.path)

    def _reset(self) -> None:
        self._file = JsonlFile(self.path)
        self._format = FORMAT
        self._damaged = []
        self._tables = {
            table: {fields["id"]: fields for fields in map(Record.to_json, rows)}
            for table, rows in self._shipped().items()
        }

    def _size(self) -> int:
        try:
            return self.path.stat().st_size
        except FileNotFoundError:
            return 0

    def _catch_up(self) -> None:
        with reporting(self.path):
            size = self._size()
            if not self._tables or self._file.offset > size:
                self._reset()
            if size == self._file.offset and not self._file.torn:
                return
            with suppress(FileNotFoundError):
                first = self._file.lines_read + 1
                for number, line in enumerate(self._file.read(), first):
                    if line.strip() and not self._apply(line):
                        self._damaged.append(number)
                        for piece in salvage(line):
                            self._apply(piece)

    def _apply(self, text: bytes) -> bool:
        try:
            line = _Line.model_validate_json(text)
        except ValidationError:
            return False
        self._format = max(self._format, line.format or 0)
        if line.table is None or line.id is None:
            return line.kind not in ("create", "patch", "delete")
        rows = self._tables.setdefault(line.table, {})
        if line.kind == "delete":
            rows[line.id] = None
        elif line.kind == "create":
            rows[line.id] = {**(line.set or {}), "id": line.id}
        elif line.kind == "patch" and (before := rows.get(line.id, {})) is not None:
            kept = {key: value for key, value in before.items() if key not in (line.unset or ())}
            rows[line.id] = {**kept, **(line.set or {}), "id": line.id}
        return True


class Table(Generic[Row]):
    def __init__(self, state: State, name: str, shape: type[Row]) -> None:
        self._state = state
        self._name = name
        self._shape: type[Row] = shape
        self._known: dict[str, tuple[JsonObject, Row]] = {}

    def all(self) -> list[Row]:
        """In the order of their making."""
        return [self._parsed(fields) for fields in self._state.rows(self._name).values() if fields]

    def find(self, row_id: str) -> Row | None:
        fields = self._state.rows(self._name).get(row_id)
        return self._parsed(fields) if fields else None

    def get(self, row_id: str) -> Row:
        if row := self.find(row_id):
            return row
        raise PillionError(
            "notFound", f"There is no such {self._shape.__name__.lower()}; it may have been deleted."
        ).coded("list.stale")

    def create(self, row: Row) -> Row:
        """Replaces a row or a tombstone of the same id."""
        self._state.write("create", self._name, row.id, row.model_dump(mode="json", exclude_none=True, exclude={"id"}))
        return row

    def patch(self, row_id: str, fields: JsonObject) -> Row:
        """`fields` are in JSON form, where None unsets one."""
        with self._state.locked():
            self.get(row_id)
            self._state.write("patch", self._name, row_id, fields)
            return self.get(row_id)

    def delete(self, row_id: str) -> None:
        self._state.write("delete", self._name, row_id, {})

    def _parsed(self, fields: JsonObject) -> Row:
        """A change replaces a row's fields, so the same object means the same row."""
        known = self._known.get(fields["id"])
        if known is None or known[0] is not fields:
            known = self._known[fields["id"]] = fields, self._validated(fields)
        return known[1]

    def _validated(self, fields: JsonObject) -> Row:
        """A value that this version cannot read costs that field alone."""
        try:
            return self._shape.model_validate(fields)
        except ValidationError as error:
            unreadable = {fault["loc"][0] for fault in error.errors()}
            return self._shape.model_validate({key: value for key, value in fields.items() if key not in unreadable})


def _too_new() -> PillionError:
    return PillionError(
        "storage", "A newer Pillion wrote the assistants, so they are read-only; update to change them."
    ).coded("storage.newer")
