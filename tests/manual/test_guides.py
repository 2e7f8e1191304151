"""The guides' own commands and messages, taken from their pages and run against a scripted model."""

import json
import re
import shlex

import pytest

from support import parts
from support.agents import git, repository
from support.model import call, say
from support.world import ROOT

FIX = {"path": "cart.py", "old_text": "i.price", "new_text": "i.price * i.quantity"}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


def commands(page):
    return [shlex.split(line, comments=True) for line in re.findall(r"\bpillion (.*)", "".join(blocks(page, "sh")))]


def fixing():
    return call("read_file", path="cart.py"), call("edit_file", **FIX), say("Fixed.")


@pytest.fixture
def cart(world):
    path = world.write("cart.py", *blocks("using.md", "python"))
    repository(world)
    return path


def test_the_tutorial_fixes_rewinds_and_undoes_the_rewind(world, model, cart):
    original = cart.read_text()
    model.script(*fixing())
    (message,) = blocks("using.md", "text")
    client = world.serve()
    turn = client.start(thread := client.new_thread(), message.strip())
    client.respond(thread, "allow")
    client.finished(turn)
    client.close()
    world.run("chat", "--continue", stdin="/files keep\n/rewind\n")
    assert cart.read_text() == original
    world.run("chat", "--continue", stdin="/rewind undo\n/quit\n")
    assert FIX["new_text"] in cart.read_text()


def test_a_bug_is_found_read_only_and_fixed_in_auto(world, model, cart):
    model.script(call("edit_file", **FIX), say("It ignores the quantity."), *fixing())
    find, fix = blocks("fix-a-bug.md", "text")
    world.run("chat", stdin=f"/mode read-only\n{find}")
    assert FIX["new_text"] not in cart.read_text()
    world.run("chat", "--continue", stdin=f"/mode auto\n{fix}")
    assert FIX["new_text"] in cart.read_text()
    world.run("chat", "--continue", stdin="/files revert\n")
    assert FIX["new_text"] not in cart.read_text()


@pytest.mark.parametrize("page", ["fix-a-bug.md", "ci.md"])
def test_one_command_fixes_it_without_asking(world, model, cart, page):
    model.script(*fixing())
    (command,) = commands(page)
    done = world.run(*command, stdin="FAILED (failures=1)")
    assert (done.returncode, FIX["new_text"] in cart.read_text()) == (0, True), done.stderr


def test_a_task_is_added_run_checked_and_merged(world, model, cart):
    parts.program("npm")
    world.write("package.json", json.dumps({"scripts": {"test": f"grep -F '{FIX['new_text']}' cart.py"}}))
    model.script(*fixing())
    add, *steps = commands("board.md")[:4]
    task = world.run(*add).stdout.strip()
    run, diff, merge = ([task if word == "ID" else word for word in step] for step in steps)
    assert (world.run(*run).returncode, FIX["new_text"] in cart.read_text()) == (0, False)
    assert FIX["new_text"] in world.run(*diff).stdout
    assert (world.run(*merge).returncode, FIX["new_text"] in cart.read_text()) == (0, True)


def test_a_branch_is_reviewed_and_a_warning_fails_only_the_script(world, model, cart):
    git(world, "branch", "-M", "main")
    git(world, "checkout", "-b", "tax")
    world.write("cart.py", cart.read_text() + "TAX = 20\n")
    git(world, "commit", "-am", "Add tax")
    finding = {"path": "cart.py", "line": 14, "quote": "TAX = 20", "message": "Not a fraction.", "severity": "warning"}
    codes = []
    for command in commands("review-a-branch.md"):
        model.script(call("report_finding", **finding), say("One fault."))
        codes.append(world.run(*command).returncode)
    assert codes == [0, 0, 4]
    assert json.loads((world.work / "review.json").read_text())["findings"][0]["line"] == 14
    assert "Review against main" in world.run("threads", "list").stdout
