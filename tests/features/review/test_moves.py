import os
import sys

import pytest

from support.client import RpcError
from support.files import Editor
from support.project import entries
from support.undo import Undoing, commit_all, outcomes

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs links, and names that are not UTF-8")


@pytest.fixture
def project(world):
    world.write(".gitignore", "*.log\nbuild/\n")
    for name in ("a.txt", "b.txt", "docs/a.md", "docs/deep/b.md", "run.log", "logs/old.log", "build/out", "caf\udce9"):
        world.write(name, f"the text of {name!a}\n")
    (world.work / "mine/empty").mkdir(parents=True)
    commit_all(world)
    return entries(world.work)


@pytest.mark.parametrize(
    "command",
    [
        "mv docs manual && ln -s manual docs",
        "mv run.log run.txt",
        "mv run.log b.txt",
        "mv logs/old.log logs/old.txt",
        "mv a.txt held && mkdir a.txt && mv held a.txt/inner",
        "rm -r docs && echo text > docs",
        "mkdir -p new/deep new/empty mine/more && touch new/deep/a mine/empty/b",
        "sed -i s/text/words/ b.txt caf* && ln -s caf* link",
        "echo more >> a.txt && chmod 444 a.txt",
        "rm -r mine",
        "mv mine yours && ln -s yours mine",
        "mv mine docs && mv docs manual",
        "rmdir mine/empty && echo text > mine/empty",
    ],
)
def test_a_rewind_puts_back_both_halves_of_a_move_and_leaves_no_folder(world, chat, project, command):
    turn = chat.shell(command)
    after = entries(world.work)
    chat.rewind(turn)
    assert (entries(world.work), chat.pending()) == (project, {})
    chat.call("thread/undoRewind")
    assert entries(world.work) == after


@pytest.mark.parametrize("commands", [("rm -r mine", "mkdir -p mine/empty"), ("mkdir new", "rmdir new")])
def test_a_folder_that_came_and_went_is_rewound_to_how_it_was_at_first(world, chat, project, commands):
    first, _ = map(chat.shell, commands)
    chat.rewind(first)
    assert entries(world.work) == project


def test_an_empty_folder_comes_back_though_git_knows_a_file_of_its_name(world, chat, project):
    chat.shell("rm docs/a.md && mkdir docs/a.md")
    before = entries(world.work)
    chat.rewind(chat.shell("mv docs manual"))
    assert entries(world.work) == before


def test_an_empty_folder_does_not_come_back_through_a_link(world, chat, project):
    turn = chat.shell("rm -r mine")
    (elsewhere := world.folder / "elsewhere").mkdir()
    (world.work / "mine").symlink_to(elsewhere)
    chat.rewind(turn)
    assert not list(elsewhere.iterdir())


@pytest.mark.parametrize(
    "command",
    ["mv build/out new", "mv ../outside new", "mv run.log new && echo more >> new", "cat run.log > new; rm run.log"],
)
def test_what_was_moved_in_from_an_uncovered_place_goes_only_by_force(world, chat, project, command):
    world.write("../outside", "the text of a download\n")
    turn = chat.shell(command)
    chat.shell("mv new newer")
    assert outcomes(chat.rewind(turn)) == outcomes(chat.call("changes/revert", path=str(world.work / "newer")))
    assert "the text of" in (world.work / "newer").read_text()
    chat.call("thread/rewind", turnId=turn, restore="files", force=True)
    assert not (world.work / "newer").exists()
    chat.call("thread/undoRewind")
    assert "the text of" in (world.work / "newer").read_text()


def test_a_moved_file_stays_if_its_old_name_has_been_taken(world, chat, project):
    turn = chat.shell("mv a.txt c.txt; echo more >> b.txt")
    chat.shell("mv c.txt d.txt")
    world.write("a.txt", "mine\n")
    assert outcomes(chat.rewind(turn)) == {"a.txt": "conflict", "b.txt": "modified", "d.txt": "conflict"}
    assert (world.work / "d.txt").read_text() == "the text of 'a.txt'\n"


def test_typing_in_a_new_file_is_followed_through_a_move(world, chat, project):
    turn = chat.turn(("write_file", {"path": "new.txt", "content": "agent\n"}))
    world.write("new.txt", "agent\nmine\n")
    chat.shell("mv new.txt moved.txt")
    assert outcomes(chat.rewind(turn)) == {"moved.txt": "conflict"}


def test_a_folder_made_by_one_call_and_filled_by_another_goes_with_a_revert(world, chat, project):
    chat.shell("mkdir out")
    chat.turn(("write_file", {"path": "out/deep/a.txt", "content": "a"}))
    chat.call("changes/revert")
    assert entries(world.work) == project


def test_a_file_whose_name_is_not_utf8_can_be_named_in_a_revert(world, chat, project):
    chat.shell("sed -i s/text/words/ b.txt caf*")
    chat.call("changes/revert", path=chat.pending()["caf\ufffd"]["path"])
    assert (list(chat.pending()), entries(world.work)["caf\udce9"]) == (["b.txt"], project["caf\udce9"])
    assert chat.client.call("thread/list")["threads"][0]["id"] == chat.thread
    chat.turn()


def test_hard_links_stay_one_file_through_an_edit_a_command_and_a_rewind(world, chat, project):
    os.link(first := world.work / "a.txt", second := world.work / "twin.txt")
    turn = chat.edit("a.txt", "text", "words")
    assert "words" in second.read_text() and "hard link" in world.model.requests[-1].messages[-1]["content"]
    chat.rewind(chat.shell("echo more >> twin.txt"))
    chat.rewind(turn)
    assert (first.samefile(second), second.read_text()) == (True, "the text of 'a.txt'\n")


def test_a_rewind_whose_last_write_fails_is_rolled_back(world):
    files = [world.write(name, "old\n") for name in ("a.txt", "b.txt")]
    editor = Editor(world)
    editor.open(files[1])
    chat = Undoing(world, editor.client)
    turns = [chat.edit(file.name, "old", "new") for file in files]
    editor.client.handlers["workspace/applyEdit"] = lambda _: {"applied": False}
    with pytest.raises(RpcError, match="No file was changed"):
        chat.rewind(turns[0])
    assert ([file.read_text() for file in files], chat.turn_ids()) == (["new\n"] * 2, turns)
    assert (chat.call("thread/listRewinds")["restores"], len(chat.pending())) == ([], 2)


def test_a_forced_revert_drops_the_users_edit_and_undoing_it_brings_that_back(world, chat):
    file = world.write("a.txt", "old\n")
    chat.edit("a.txt", "old", "new")
    file.write_text("new, and mine\n")
    chat.call("changes/revert", force=True)
    assert file.read_text() == "old\n"
    chat.call("thread/undoRewind")
    assert (file.read_text(), chat.pending()["a.txt"]["hunks"][0]["edited"]) == ("new, and mine\n", True)


def test_what_a_formatter_does_on_pillions_save_belongs_to_the_edit(world):
    file = world.write("a.py", original := "a=1\nb=2\nc=3\n")
    editor = Editor(world)
    uri, save = editor.open(file), editor.client.handlers["pillion/editor/save"]

    def format_and_save(_):
        editor.type(uri, (0, 0), editor.texts[uri].replace(" ", "").replace("=", " = "), end=(3, 0))
        return save({"uri": uri, "version": editor.versions[uri]})

    editor.client.handlers["pillion/editor/save"] = format_and_save
    chat = Undoing(world, editor.client)
    turn = chat.edit("a.py", "b=2", "b=5")
    assert file.read_text() == "a = 1\nb = 5\nc = 3\n"
    assert (outcomes(chat.rewind(turn)), file.read_text()) == ({"a.py": "modified"}, original)


@pytest.mark.parametrize(
    ("name", "command"),
    [("a.txt", "mv a.txt held && mkdir a.txt && mv held a.txt/inner"), ("docs/a.md", "rm -r docs && touch docs")],
)
def test_typing_counts_for_a_file_whose_place_is_taken(world, project, name, command):
    editor = Editor(world)
    editor.type(uri := editor.open(world.work / name), (0, 0), "typed ")
    chat = Undoing(world, editor.client)
    turn = chat.edit("b.txt", "text", "words")
    chat.shell(command)
    assert chat.pending()[name]["status"] == "modified"
    left = outcomes(chat.rewind(turn))
    assert (left["b.txt"], left[name] in ("conflict", "skipped")) == ("modified", True)
    assert editor.texts[uri] == f"typed the text of {name!a}\n"


def test_typing_that_a_forced_revert_dropped_comes_back_with_the_link_that_took_its_folders_place(world, project):
    editor = Editor(world)
    editor.type(uri := editor.open(world.work / "docs/a.md"), (0, 0), "typed ")
    chat = Undoing(world, editor.client)
    chat.shell("mv docs manual && ln -s manual docs")
    before = entries(world.work), editor.texts[uri]
    chat.call("changes/revert", force=True)
    assert "typed" not in editor.texts[uri]
    chat.call("thread/undoRewind")
    assert (entries(world.work), editor.texts[uri]) == before


def test_a_file_that_is_gone_after_undoing_half_of_a_move_is_listed_and_comes_back(world, chat, project):
    chat.shell("mv a.txt moved.txt")
    half = chat.call("changes/revert", path=str(world.work / "a.txt"))
    chat.call("changes/revert")
    chat.call("thread/undoRewind", restoreId=half["restoreId"])
    assert {name: file["status"] for name, file in chat.pending().items()} == {"a.txt": "deleted"}
    chat.call("changes/revert")
    assert entries(world.work) == project


@pytest.mark.parametrize("command", ["sed -i '1i new' a.txt", "mv a.txt moved.txt"])
def test_typing_that_a_buffer_was_opened_with_still_counts_after_a_command_changes_its_file(world, project, command):
    editor = Editor(world)
    editor.open(world.work / "a.txt", "typed before the server started\n")
    editor.use("shell", command=command)
    assert "typed before the server started" in editor.use("read_file", path="a.txt")["output"]
