"""Reads a thread for undo: which of the agent's changes still stand, and what a model must be told of the others."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from pillion.domain.items import FileChange, Item, ToolItem, UserItem, is_open
from pillion.domain.text import well_formed
from pillion.domain.thread import Thread
from pillion.domain.undo import Restore

_NAMED = 40
_REVERTED = "The user reverted some or all of your earlier changes to these files"
_RETURNED = "The user undid a revert, so earlier changes are back in these files"


@dataclass(frozen=True)
class UndoStep:
    """One call's change to one file. The steps of one `run` were made on top of each other.

    A run ends where changes left the file and later came back, since the steps in between were made without them.
    """

    item_id: str
    change: FileChange
    rewound: bool
    run: int


def calls_since(thread: Thread, first: int) -> Iterator[tuple[int, ToolItem]]:
    """Finished calls, with their turn's number, in the order of time. All branches share one set of files."""
    for number, turn in islice(enumerate(thread.turns.values()), first, None):
        yield from ((number, item) for item in turn.items if isinstance(item, ToolItem) and not is_open(item))


def steps_by_path(thread: Thread, first: int = 0, only: str | None = None) -> dict[str, list[UndoStep]]:
    numbers = {turn_id: number for number, turn_id in enumerate(thread.turns)}
    restores: dict[str, list[Restore]] = {}
    for restore in thread.undo.restores.values():
        for change in restore.changes:
            restores.setdefault(change.path, []).append(restore)
    steps: dict[str, list[UndoStep]] = {}
    for number, item in calls_since(thread, first):
        for change in item.changes or ():
            if only in (None, change.path):
                of_file = restores.get(change.path, [])
                rewound, run = _is_rewound(number, of_file, numbers), _run(number, of_file)
                steps.setdefault(change.path, []).append(UndoStep(item.id, change, rewound, run))
    return steps


def by_call(thread: Thread, steps: Iterable[UndoStep]) -> list[list[FileChange]]:
    """The changes of these steps, grouped by the call that made them, in the order of time."""
    grouped: dict[str, list[FileChange]] = {item.id: [] for _, item in calls_since(thread, 0) if item.changes}
    for step in steps:
        grouped[step.item_id].append(step.change)
    return list(filter(None, grouped.values()))


def folders_since(thread: Thread, first: int) -> dict[str, bool]:
    """The folders that the agent made or removed, and whether each was there before it first did."""
    existed: dict[str, bool] = {}
    for _, item in reversed(list(calls_since(thread, first))):
        existed |= dict.fromkeys(item.new_folders or (), False) | dict.fromkeys(item.removed_folders or (), True)
    return existed


def told_history(thread: Thread) -> list[Item]:
    """The active branch, with a note before each turn that began after files were restored.

    A note depends on nothing later than its turn, so one request stays a prefix of the next.
    """
    if not thread.undo.restores:
        return thread.history()
    numbers = {turn_id: number for number, turn_id in enumerate(thread.turns)}
    history: list[Item] = []
    known: list[int] = []
    for turn, items in thread.included():
        since = [each for each in thread.undo.restores.values() if known and known[-1] < each.turns <= numbers[turn.id]]
        if text := _note(since, known, numbers):
            history.append(UserItem(id=f"restored-{turn.id}", seq=0, status="completed", text=text, source="undo"))
        history += items
        known.append(numbers[turn.id])
    return history


def _taken_back(restore: Restore, numbers: dict[str, int]) -> range:
    return range(numbers.get(restore.start.turn_id or "", restore.turns), restore.turns)


def _is_rewound(turn: int, restores: Sequence[Restore], numbers: dict[str, int]) -> bool:
    """Whether a turn's change to a file is out of it, after these restores of that file."""
    removers: set[str | None] = set()  # the restores that took all or some of it out, or may have
    rewound = False
    for restore in restores:
        start = restore.start
        turns = range(restore.turns) if start.action == "revert" else _taken_back(restore, numbers)
        if start.action == "undo":
            rewound &= start.undoes not in removers
        elif not rewound and turn in turns:
            removers.add(start.restore_id)
            rewound = start.action == "rewind" and restore.end is not None
    return rewound


def _run(turn: int, restores: Sequence[Restore]) -> int:
    made_at = {each.start.restore_id: each.turns for each in restores}
    absences = ((made_at.get(each.start.undoes or "", each.turns), each.turns) for each in restores)
    return sum((left <= turn) + (back <= turn) for left, back in absences if left < back)


def _note(restores: Sequence[Restore], known: Sequence[int], numbers: dict[str, int]) -> str:
    news: dict[tuple[str, str], str] = {}
    for restore in restores:
        start = restore.start
        if start.action == "rewind" and not any(number in _taken_back(restore, numbers) for number in known):
            continue  # the model does not see the turns that made those changes
        for change in restore.changes:
            if not (start.undoes and restore.end and news.pop((start.undoes, change.path), None)):
                news[start.restore_id, change.path] = _RETURNED if start.undoes else _REVERTED
    latest = {path: what for (_, path), what in news.items()}
    said = []
    for what in (_REVERTED, _RETURNED):
        if paths := [path for path in latest if latest[path] == what]:
            more = f" and {len(paths) - _NAMED} more" if len(paths) > _NAMED else ""
            said.append(f"{what}: {', '.join(paths[:_NAMED])}{more}.")
    return well_formed(f"[{' '.join(said)} Read them again before you rely on them.]") if said else ""
