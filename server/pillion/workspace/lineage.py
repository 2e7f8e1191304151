"""One file through a series of versions, with the agent's changes told apart from everyone else's."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from pillion.domain.interfaces.blobs import Blobs
from pillion.domain.items import FileChange
from pillion.domain.undo import HunkPlace, Review
from pillion.workspace import hunks, versions
from pillion.workspace.hunks import Hunk
from pillion.workspace.versions import Version


@dataclass(frozen=True)
class Lineage:
    """`base` is `now` without the agent's changes.

    A change that has no lines to merge (a new, deleted, binary or re-encoded file, or a link) is `whole`: one hunk.
    """

    base: Version
    now: Version
    hunks: tuple[Hunk, ...] = ()
    whole: bool = False

    @property
    def pending(self) -> bool:
        return bool(self.hunks) or self.base.differs_in_mode(self.now)

    @property
    def edited(self) -> bool:
        return any(hunk.edited for hunk in self.hunks)

    def then(self, new: Version, *, by_agent: bool) -> "Lineage":
        base = replace(self.base, mode=new.mode) if not by_agent and new.differs_in_mode(self.now) else self.base
        if new.holds_the_same(self.now):
            return replace(self, base=base, now=new)
        if new.holds_the_same(base):
            return Lineage(base, new)
        if not by_agent and not self.hunks:
            return Lineage(replace(new, mode=base.mode if self.pending and new.form else new.mode), new)
        if self.whole and by_agent and not self.edited and _mergeable(base, new, by_agent):
            return Lineage(base, base).then(new, by_agent=True)
        if self.whole or not _mergeable(self.now, new, by_agent):
            name = hunks.fingerprint(base.content, base.link, new.content, new.link)
            whole = Hunk(0, len(new.lines()), tuple(base.lines()), name, self.edited or not by_agent)
            return Lineage(base, new, (whole,), whole=True)
        return _of(new, hunks.follow(self.hunks, self.now.lines(), new.lines(), by_agent=by_agent), base.mode)

    def keeping(self, ids: Collection[str] | None) -> "Lineage":
        """None stands for every hunk, and a change of mode."""
        if ids is None or self.whole:
            return Lineage(self.now, self.now)
        ids = set(ids)
        return _of(self.now, [hunk for hunk in self.hunks if hunk.id not in ids], self.base.mode)

    def reverting(self, ids: Collection[str] | None) -> "Lineage":
        if ids is None or self.whole:
            return Lineage(self.base, self.base)
        left, shift, ids = [], 0, set(ids)
        for hunk in self.hunks:
            if hunk.id in ids:
                shift -= hunk.growth
            else:
                left.append(hunk.moved(shift))
        lines = hunks.revert(self.now.lines(), [hunk for hunk in self.hunks if hunk.id in ids])
        return _of(self.now.with_lines(lines), left, self.base.mode)

    def without_those_absent_from(self, other: Version) -> Version:
        """`now`, less the changes of which another version of the file has no trace."""
        followed = self.then(other, by_agent=False)
        if not followed.pending or (self.now.exists and not other.exists):
            return self.base
        ids = {hunk.id for hunk in self.hunks}
        touched = ids - {hunk.id for hunk in followed.hunks}
        absent = [each for each in touched if not self.keeping(ids - {each}).then(other, by_agent=False).hunks]
        return self.reverting(absent).now if absent and not self.whole else self.now

    def places(self) -> Iterator[HunkPlace]:
        shift = 0
        for hunk in self.hunks:
            first = hunk.start - shift
            shift += hunk.growth
            yield HunkPlace(
                id=hunk.id,
                start=hunk.start,
                end=hunk.end,
                base_start=first,
                base_end=first + len(hunk.old),
                edited=hunk.edited,
            )


def trace(blobs: Blobs, changes: Iterable[FileChange], review: Review | None = None) -> Lineage | None:
    """From a review, through the agent's changes. What happened between two of them was the user's doing."""
    lineage = _reviewed(blobs, review) if review else None
    for change in changes:
        before, after = versions.load(blobs, change)
        lineage = (lineage or Lineage(before, before)).then(before, by_agent=False).then(after, by_agent=True)
    return lineage


def review_of(blobs: Blobs, path: str, through: str, lineage: Lineage) -> Review:
    if not lineage.pending:
        return Review(path=path, through=through)
    pending = versions.store(blobs, path, lineage.base, lineage.now)
    return Review(path=path, through=through, pending=pending, hunks=tuple(lineage.places()), whole=lineage.whole)


def _reviewed(blobs: Blobs, review: Review) -> Lineage | None:
    if review.pending is None:
        return None
    base, now = versions.load(blobs, review.pending)
    old = base.lines()
    found = (Hunk(at.start, at.end, tuple(old[at.base_start : at.base_end]), at.id, at.edited) for at in review.hunks)
    return Lineage(base, now, tuple(found), review.whole)


def _of(now: Version, found: list[Hunk], mode: int | None) -> Lineage:
    return Lineage(replace(now.with_lines(hunks.revert(now.lines(), found)), mode=mode), now, tuple(found))


def _mergeable(old: Version, new: Version, by_agent: bool) -> bool:
    """A byte order mark that the user adds or removes is theirs to keep."""
    return bool(old.form and new.form and (old.form == new.form if by_agent else old.form[0] == new.form[0]))
