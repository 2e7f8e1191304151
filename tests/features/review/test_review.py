import random

import pytest

from pillion.workspace.lineage import Lineage
from pillion.workspace.versions import Version
from support.client import RpcError
from support.undo import commit_all, outcomes

LINES = "".join(f"line {number}\n" for number in range(10))


@pytest.fixture
def file(world, chat):
    file = world.write("a.txt", LINES)
    chat.edit("a.txt", "line 1", "first")
    chat.edit("a.txt", "line 7\n", "second\nthird\n")
    return file


def test_hunks_are_kept_and_reverted_one_by_one(world, chat, file):
    first, second = chat.pending()["a.txt"]["hunks"]
    assert [(each["start"], each["end"], each["baseText"]) for each in (first, second)] == [
        (1, 2, "line 1\n"),
        (7, 9, "line 7\n"),
    ]
    assert chat.call("changes/base", path=str(file))["text"] == LINES
    chat.call("changes/keep", path=str(file), hunks=[first["id"]])
    chat.client.kill()
    chat.client = world.serve()
    assert [each["id"] for each in chat.pending()["a.txt"]["hunks"]] == [second["id"]]
    chat.call("changes/revert", path=str(file), hunks=[second["id"]])
    assert (file.read_text(), chat.pending()) == (LINES.replace("line 1", "first"), {})
    chat.call("thread/undoRewind")
    assert [each["id"] for each in chat.pending()["a.txt"]["hunks"]] == [second["id"]]


def test_hunks_move_with_the_users_typing(chat, file):
    before = chat.pending()["a.txt"]["hunks"]
    file.write_text("mine\n" + file.read_text())
    after = chat.pending()["a.txt"]["hunks"]
    assert [(each["id"], each["start"] - 1) for each in after] == [(each["id"], each["start"]) for each in before]


def test_a_hunk_that_the_user_edited_is_reverted_only_by_force(chat, file):
    file.write_text(edited := file.read_text().replace("first", "first, and mine"))
    assert outcomes(chat.call("changes/revert")) == {"a.txt": "conflict"}
    assert file.read_text() == edited
    chat.call("changes/revert", force=True)
    assert file.read_text() == LINES


def test_only_changes_after_a_keep_are_pending(chat, file):
    chat.call("changes/keep")
    chat.edit("a.txt", "line 4", "later")
    assert [each["baseText"] for each in chat.pending()["a.txt"]["hunks"]] == ["line 4\n"]


def test_a_stale_hunk_is_refused(chat, file):
    with pytest.raises(RpcError, match="list the changes again"):
        chat.call("changes/revert", path=str(file), hunks=["gone"])


def test_reverting_never_removes_a_line_that_the_user_wrote():
    rng, merged = random.Random(1), 0
    for _ in range(1500):
        lines = [b"base %d\n" % number for number in range(rng.randrange(1, 25))]
        lineage = Lineage(Version(b"".join(lines)), Version(b"".join(lines)))
        for step in range(rng.randrange(1, 6)):
            who = rng.choice([b"agent", b"user"])
            at = rng.randrange(len(lines) + 1)
            lines[at : at + rng.randrange(3)] = [b"%s %d.%d\n" % (who, step, n) for n in range(rng.randrange(3))]
            lineage = lineage.then(Version(b"".join(lines)), by_agent=who == b"agent")
        if not lineage.edited:
            left = lineage.reverting(None).now.lines()
            assert not [line for line in left if line.startswith(b"agent")]
            assert {line for line in lines if line.startswith(b"user")} <= set(left)
            merged += bool(lineage.hunks)
    assert merged > 500


def test_slash_commands_revert_take_that_back_and_keep(world, chat):
    file = world.write("b.txt", "old\n")
    chat.edit("b.txt", "old", "new")
    for command, text, pending in (("/files revert", "old", 0), ("/rewind undo", "new", 1), ("/files keep", "new", 0)):
        chat.call("command/run", text=command)
        assert (file.read_text().strip(), len(chat.pending())) == (text, pending)


@pytest.mark.parametrize("meanwhile", ["kept", "edited"])
def test_what_an_undo_brings_back_is_pending_whatever_happened_to_the_file_meanwhile(world, chat, meanwhile):
    world.write("a.txt", "one\ntwo\nthree\n")
    chat.edit("a.txt", "one", "ONE")
    chat.rewind(chat.edit("a.txt", "three", "THREE"))
    chat.call("changes/keep") if meanwhile == "kept" else chat.edit("a.txt", "ONE", "one")
    chat.call("thread/undoRewind")
    assert [hunk["baseText"] for hunk in chat.pending()["a.txt"]["hunks"]] == ["three\n"]


@pytest.mark.parametrize("decision", ["keep", "revert"])
@pytest.mark.parametrize("later", ["sed -i '/added/d; s/line 8/other/' a.txt", "rm a.txt"])
def test_a_change_that_a_later_turn_hid_from_a_review_is_pending_once_that_turn_is_rewound(
    world, chat, later, decision
):
    file = world.write("a.txt", LINES)
    commit_all(world)
    chat.edit("a.txt", "line 1\n", "line 1\nadded\n")
    text, turn = file.read_text(), chat.shell(later)
    chat.call(f"changes/{decision}")
    chat.call("thread/rewind", turnId=turn, restore="files", force=True)
    assert file.read_text() == text
    assert [(hunk["start"], hunk["end"], hunk["baseText"]) for hunk in chat.pending()["a.txt"]["hunks"]] == [(2, 3, "")]
    chat.call("thread/undoRewind")
    assert chat.pending() == {}


@pytest.mark.parametrize("old", ["line 1", "line 7", "first"])
@pytest.mark.parametrize("created", [False, True])
def test_what_was_kept_stays_kept_when_a_later_turn_is_rewound(world, chat, created, old):
    if created:
        chat.turn(("write_file", {"path": "a.txt", "content": LINES}))
    else:
        world.write("a.txt", LINES)
    chat.edit("a.txt", "line 0", "first")
    turn = chat.edit("a.txt", old, "second")
    chat.call("changes/keep")
    assert (outcomes(chat.rewind(turn)), chat.pending()) == ({"a.txt": "modified"}, {})


@pytest.mark.parametrize(("decision", "pending"), [("keep", []), ("revert", ["a.txt"])])
def test_a_file_that_a_second_rewind_brings_back_is_pending_unless_it_was_kept(world, chat, decision, pending):
    commit_all(world)
    chat.turn(("write_file", {"path": "a.txt", "content": LINES}))
    turn = chat.shell("mv a.txt b.txt")
    first = chat.rewind(turn)
    chat.call(f"changes/{decision}")
    chat.call("thread/undoRewind", restoreId=first["restoreId"])
    chat.rewind(turn, "files")
    assert ((world.work / "a.txt").read_text(), list(chat.pending())) == (LINES, pending)
