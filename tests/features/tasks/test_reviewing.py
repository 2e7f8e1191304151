"""From review to done: comments, merges, branches, discarding, and one task for several models."""

import sys
import threading
from pathlib import Path

import pytest

from support.agents import cast, git, heard
from support.board import Board, writes
from support.client import RpcError
from support.files import Editor
from support.model import call, say
from support.world import eventually


def edits(old, new):
    return [
        call("read_file", path="notes.txt"),
        call("edit_file", path="notes.txt", old_text=old, new_text=new),
        say("Ok."),
    ]


def test_comments_outlast_the_server_and_go_to_the_agent_with_their_lines(world, model, board):
    model.script(*writes("new.txt", "@notes.txt\n"))
    board.run(task := board.add("Make a file."))
    board.do("comment", task, comment={"text": "Rename this.", "path": "new.txt", "line": 1, "quote": "@notes.txt"})
    board.do("comment", task, comment={"text": "Never mind."})
    board.client.kill()

    board = Board(world.serve())
    board.do("uncomment", task, commentId=board.card(task)["comments"][1]["id"])
    model.script(say("Renamed."))
    assert "comments" not in board.run(task)
    told = model.requests[-1].messages[-1]["content"]
    assert "new.txt:1: Rename this." in told and "new.txt:1: @notes.txt" in told
    assert "Never mind" not in told and "three" not in told


def test_a_comment_steers_a_task_that_runs(model, board):
    go = threading.Event()
    model.script(say("Hm", go), say("Noted."))
    board.do("start", task := board.add("Work."))
    eventually(lambda: model.requests)
    board.do("comment", task, comment={"text": "Use tabs."})
    board.do("start", task)
    go.set()
    board.reaches(task, "review")
    assert model.requests[-1].messages[-1]["content"] == "Use tabs."


def test_a_merge_can_be_rewound_and_one_that_nobody_reviewed_waits_to_be_kept(world, model, board):
    model.script(*writes("a.txt", "a\n"), *writes("b.txt", "b\n"))
    tasks = [board.add("One."), board.add("Two.", autoMerge=True)]
    board.run(tasks[0])
    board.do("merge", tasks[0])
    board.do("start", tasks[1])
    board.reaches(tasks[1], "done")
    (chat,) = {board.card(each)["mergedIn"] for each in tasks}
    assert [each["id"] for each in board.client.call("thread/list")["threads"]] == [chat]
    pending = board.client.call("changes/list", threadId=chat)["files"]
    assert [each["path"] for each in pending] == [str(world.work / "b.txt")]
    last = board.client.turns(chat)[-1]["id"]
    board.client.call("thread/rewind", threadId=chat, turnId=last, restore="both")
    assert sorted(path.name for path in world.work.glob("?.txt")) == ["a.txt"]
    board.do("restore", tasks[1])
    board.do("merge", tasks[1])
    assert (world.work / "b.txt").read_text() == "b\n"
    assert board.client.ask(board.card(tasks[0])["threadId"], "More.")["error"]["code"] == "task.closed"

    (world.work / "a.txt").unlink()
    taken_back = board.card(tasks[0])["threadId"]
    board.client.call("task/clear")
    assert git(world, "branch", "--list", "pillion/*").split() == [f"pillion/{taken_back}"]


def test_a_conflict_merges_nothing_and_the_agent_resolves_it_on_the_newer_files(world, model, board):
    model.script(*edits("two", "agent"))
    board.run(task := board.add("Edit.", check="! grep '<<<' notes.txt"))
    world.write("notes.txt", "one\nuser\nthree\n")
    with pytest.raises(RpcError, match=r"conflict with your files: notes\.txt"):
        board.do("merge", task)
    assert board.status(task) == "review" and (world.work / "notes.txt").read_text() == "one\nuser\nthree\n"

    model.script(call("shell", command="printf 'one\\nboth\\nthree\\n' > notes.txt"), say("Resolved."))
    board.do("merge", task, onConflict="resolve")
    board.reaches(task, "review")
    assert "conflict markers in notes.txt" in str(model.requests[-1].messages)
    board.do("merge", task)
    assert (world.work / "notes.txt").read_text() == "one\nboth\nthree\n"


@pytest.mark.skipif(sys.platform != "linux", reason="needs a name that is not UTF-8")
def test_a_conflict_in_a_file_whose_name_is_not_utf8_is_known_for_one(world, model, board):
    world.write("caf\udce9", "one\n")
    model.script(call("shell", command="sed -i s/one/agent/ caf*"), say("Ok."))
    board.run(task := board.add("Edit.", mode="unrestricted"))
    world.write("caf\udce9", "user\n")
    with pytest.raises(RpcError, match="conflict with your files: caf\ufffd"):
        board.do("merge", task)


def test_a_merge_waits_for_unsaved_typing_in_its_files(world, model, board):
    board.client.close()  # a window knows only its own typing
    editor = Editor(world)
    board = Board(editor.client)
    model.script(*edits("two", "agent"))
    editor.type(editor.open(world.work / "notes.txt"), (0, 0), "typed ")
    task = board.add("Edit.", autoMerge=True)
    board.do("start", task)
    card = eventually(lambda: "problem" in (card := board.card(task)) and card)
    assert (card["status"], card["problem"]["code"]) == ("review", "task.unsaved")


def test_tasks_that_merge_by_themselves_carry_a_chain_through(world, model, board):
    cast(model, First=edits("one", "first"), Second=edits("first", "second"))
    first = board.add("First task.", autoMerge=True)
    second = board.add("Second task.", after=[first], autoMerge=True)
    board.do("start", second)
    board.do("start", first)
    board.reaches(second, "done")
    assert (world.work / "notes.txt").read_text() == "second\ntwo\nthree\n"


def test_a_discarded_task_comes_back_whole_and_keeps_those_after_it_waiting(world, model, board):
    model.script(*writes("new.txt", "made\n"), say("Done."))
    thread = board.run(task := board.add("Make a file."))["threadId"]
    board.do("start", later := board.add("Later.", after=[task]))
    board.do("discard", task)
    assert not (world.work / ".pillion/worktrees" / thread).exists()
    assert git(world, "show", f"{board.card(task)['branch']}:new.txt") == "made\n"
    board.client.call("task/clear")
    assert (board.card(task)["outcome"], board.status(later)) == ("discarded", "waiting")

    board.do("restore", task)
    assert board.status(task) == "review"
    board.do("merge", task)
    assert (world.work / "new.txt").read_text() == "made\n"
    board.reaches(later, "review")


def test_a_running_task_can_be_discarded_from_another_window_and_go_on_later(world, model, board):
    model.script(call("write_file", path="half.txt", content="half\n"), say("Hm", threading.Event()))
    board.do("start", task := board.add("Work.", check="cat half.txt"))
    eventually(lambda: "Hm" in board.client.streamed())
    other = Board(world.serve())
    other.do("discard", task)
    assert board.card(task)["outcome"] == "discarded"
    other.do("restore", task)
    assert board.status(task) == "interrupted"
    model.script(say("Done."))
    board.run(task)


def test_a_kept_task_is_one_commit_on_a_branch_named_after_it(world, model, board):
    for number, suffix in enumerate(("", "-2")):
        model.script(*writes("new.txt", f"{number}\n"))
        board.run(task := board.add("Work.", title="--Fix the `login`; now"))
        board.do("keep", task)
        assert (branch := board.card(task)["branch"]) == f"pillion/task/fix-the-login-now{suffix}"
        assert git(world, "log", "--format=%s", branch).splitlines() == ["--Fix the `login`; now", "Start"]
        assert git(world, "show", f"{branch}:new.txt") == f"{number}\n"
    board.client.call("task/clear")
    assert board.cards() == {} and branch in git(world, "branch") and not git(world, "status", "--porcelain")


def test_one_task_goes_to_several_models_and_merging_one_discards_the_rest(world, model, board):
    def route(request):
        if request.method == "POST" and "Later" not in str(request.messages):
            return writes("new.txt", request.body["model"])[request.messages[-1]["role"] == "tool"]
        return None

    model.route = route
    model.script(say("Done."))
    first = board.add("Make a file.", check="test -f new.txt")
    later = board.add("Later.", after=[first])
    (second,) = board.do("compare", first, models=["mock/other-model"])["taskIds"]
    board.do("start", later)
    assert {board.run(each)["contestId"] for each in (first, second)} == {first}
    assert "+test-model" in board.do("read", first)["diff"] and "+other-model" in board.do("read", second)["diff"]

    board.do("merge", second)
    assert (world.work / "new.txt").read_text() == "other-model"
    assert board.card(first)["outcome"] == "discarded"
    board.reaches(later, "review")
    assert heard(model, "Later")


def test_a_conflict_that_the_agent_leaves_fails_the_task_and_is_not_tried_for_ever(world, model, board):
    model.script(*edits("two", "agent"), *[say("Done.")] * 4)
    board.run(task := board.add("Edit."))
    world.write("notes.txt", "one\nuser\nthree\n")
    board.do("update", task, fields={"autoMerge": True})
    assert board.reaches(task, "failed")["problem"]["code"] == "task.markers"
    assert len(model.requests) == 7


@pytest.mark.parametrize("needed", [False, True])
def test_a_branch_has_the_users_uncommitted_work_only_if_it_needs_it_and_then_says_so(world, model, board, needed):
    world.write("private.txt", "mine\n")
    model.script(call("shell", command=f"echo more >> {'private' if needed else 'notes'}.txt"), say("Done."))
    board.run(task := board.add("Work."))
    board.do("keep", task)
    card = board.card(task)
    assert ("private.txt" in git(world, "ls-tree", "--name-only", card["branch"])) is needed
    assert [each["code"] for each in card.get("notes", ())] == ["close.uncommitted"] * needed
    assert "+more" in git(world, "show", card["branch"])


def test_files_edited_by_hand_after_the_check_are_checked_before_a_merge(world, model, board):
    model.script(*writes("new.txt", "made\n"))
    thread = board.run(task := board.add("Work.", check="grep made new.txt"))["threadId"]
    world.write(f".pillion/worktrees/{thread}/new.txt", "broken\n")
    with pytest.raises(RpcError, match="changed since its check"):
        board.do("merge", task)
    assert board.status(task) == "interrupted" and not (world.work / "new.txt").exists()


def test_a_card_whose_chat_was_deleted_says_where_its_files_are(world, model, board):
    model.script(*writes("new.txt", "made\n"))
    thread = board.run(task := board.add("Work."))["threadId"]
    for action in ("delete", "purge"):
        board.client.call(f"thread/{action}", threadId=thread)
    card = board.card(task)
    assert card["status"] == "backlog" and Path(card["notes"][0]["values"]["folder"], "new.txt").exists()
