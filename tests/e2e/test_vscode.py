"""The packaged VSIX in real VS Code, on the environment that it sets up itself. The tests share one window."""

import shutil
import threading

import pytest
from playwright.sync_api import expect

from support.model import ScriptedModel, call, say
from support.vscode import VSCode, composer, offline_index, send, shown
from support.world import World

pytestmark = [pytest.mark.xdist_group("vscode"), pytest.mark.timeout(600)]


@pytest.fixture(scope="module")
def code(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("vs code").resolve())
    settings = {"editor.formatOnSave": True, "files.watcherExclude": {"**/unwatched.css": True}}
    with world.model, VSCode(world, settings=settings) as code:
        yield code


@pytest.fixture
def world(code, tmp_path):
    """Each test has a model of its own, so that one's unused replies cannot fail the next."""
    with ScriptedModel() as code.world.model:
        mock = {"api": "openai-chat", "base_url": code.world.model.url}
        code.world.configure(default_model="mock/test-model", providers={"mock": mock})
        seen = len(code.log())
        yield code.world
        code.screenshot(tmp_path / "window.png", window=True)
        print(code.log()[seen:])  # pytest shows it for a failed test


@pytest.fixture
def chat(code, world):
    code.command("Pillion: New Chat")
    chat = code.view()
    expect(chat.get_by_text("Ask about your code")).to_be_visible()
    return chat


def allow(chat):
    chat.get_by_role("button", name="Allow", exact=True).click()


def tool_result(model):
    return model.requests[-1].messages[-1]["content"]


def edit(chat, model, path, old, new):
    done = f"Edited {path}."
    model.script(call("read_file", path=path), call("edit_file", path=path, old_text=old, new_text=new), say(done))
    send(chat, f"Change {path}")
    allow(chat)
    shown(chat, done)


def restarts(code, change):
    """Do something that should replace the server, and wait for the new one."""
    before = code.log().count("Server running")
    change()
    code.until(lambda: code.log().count("Server running") > before)


def test_ask_read_edit_run_answer_and_find_the_chat_after_a_reload(code, chat, world, model):
    script = world.write("greet.sh", "echo helo #\r\n# kept\n")
    model.script(
        call("read_file", path="greet.sh"),
        call("edit_file", path="greet.sh", old_text="helo", new_text="hello"),
        call("shell", command="sh greet.sh"),
        say("It now ", "greets **properly**."),
    )
    expect(composer(chat)).to_be_focused()
    send(chat, "Mend the greeting")
    expect(chat.get_by_role("button", name="Deny", exact=True)).to_be_visible()
    assert "echo helo" in tool_result(model)
    assert b"helo" in script.read_bytes()
    allow(chat)
    shown(chat, "sh greet.sh")
    assert script.read_bytes() == b"echo hello #\r\n# kept\n"
    allow(chat)
    shown(chat, "It now greets properly.")
    assert "hello" in tool_result(model)
    [first] = code.servers()
    assert first.cmdline()[0].startswith(str(code.data))
    assert first.cmdline()[1] == "-I"
    assert all(shutil.which(first.environ()[name]) for name in ("PILLION_UV", "PILLION_RG"))
    set_ups = code.log().count("Setting up")

    code.reload()
    chat = code.view()
    shown(chat, "Mend the greeting")
    shown(chat, "It now greets properly.")
    model.script(say("Still here."))
    send(chat, "And now?")
    shown(chat, "Still here.")
    assert model.requests[-1].messages[1]["content"].endswith("Mend the greeting")
    assert code.log().count("Setting up") == set_ups
    code.until(lambda: not first.is_running())
    assert not [error for error in code.errors if "Content Security Policy" in error]


def test_a_killed_server_is_replaced_and_no_word_is_lost(code, chat, model):
    model.script(say("Words before the crash", threading.Event()), say("Back again."))
    send(chat, "Talk for a while")
    shown(chat, "Words before the crash")
    [server] = code.servers()
    server.kill()
    shown(chat, "Interrupted")
    shown(chat, "Words before the crash")
    send(chat, "Are you there?")
    shown(chat, "Back again.")
    assert len(code.servers()) == 1


def test_an_edit_keeps_unsaved_typing_and_undo_takes_back_only_the_edit(code, chat, world, model):
    notes = world.write("notes.txt", "🙂 red\n")
    lines = code.open_file("notes.txt")
    lines.click()
    code.page.keyboard.press("Control+End")
    code.page.keyboard.type("typ")
    restarts(code, lambda: code.command("Pillion: Restart Server"))  # a new server must learn of the typing too
    lines.click()
    code.page.keyboard.press("Control+End")
    code.page.keyboard.type("ed")
    edit(chat, model, "notes.txt", "red", "green")
    assert "typed" in model.requests[1].messages[-1]["content"]
    expect(lines.locator(".view-line")).to_have_text(["🙂 green", "typed"])
    assert notes.read_text() == "🙂 red\n"
    lines.click()
    code.page.keyboard.press("Control+z")
    expect(code.page.locator(".codelens-decoration a").filter(visible=True)).to_have_count(0)
    code.page.keyboard.press("Control+Home")  # the first line may have scrolled away with its lens
    expect(lines.locator(".view-line")).to_have_text(["🙂 red", "typed"])
    code.page.keyboard.press("Control+s")


def test_a_clean_buffer_is_saved_after_an_edit_without_being_formatted(code, chat, world, model):
    data = world.write("data.json", '{"a":1,   "b":2}\n')
    lines = code.open_file("data.json")
    edit(chat, model, "data.json", '"a":1', '"a":5')
    expect(lines).to_contain_text('"a":5')
    assert data.read_text() == '{"a":5,   "b":2}\n'


def test_an_error_that_an_edit_causes_reaches_the_model(code, chat, world, model):
    world.write("look.css", "a { color: red; }\nb { }\n")
    code.open_file("look.css")
    code.page.locator(".squiggly-warning").wait_for()  # the checker is up
    edit(chat, model, "look.css", "red;", ";")
    assert "property value expected" in tool_result(model)
    assert "empty rulesets" not in tool_result(model)


@pytest.mark.parametrize("name", ["closed.css", "unwatched.css"])
def test_a_closed_file_is_checked_too_and_is_left_closed_and_unformatted(code, chat, world, model, name):
    world.write("open.css", "b { }\n")
    closed = world.write(name, "a{color:red;   top:0}\n")
    code.open_file("open.css")
    code.page.locator(".squiggly-warning").wait_for()
    edit(chat, model, name, "red;", ";")
    assert "property value expected" in tool_result(model)
    model.script(call("edit_file", path=name, old_text=":;", new_text=":blue;"), say("Mended."))
    send(chat, "Mend it")
    allow(chat)
    shown(chat, "Mended.")
    assert closed.read_text() == "a{color:blue;   top:0}\n"
    assert "property value expected" not in tool_result(model)
    expect(code.page.get_by_role("tab", name=name)).to_have_count(0)


def test_definitions_and_references_come_from_the_editor(code, chat, world, model):
    world.write("shades.less", "@ink: red;\na { color: @ink; }\nb { color: @ink; }\ni { }\n")
    code.open_file("shades.less")
    code.page.locator(".squiggly-warning").wait_for()
    lookups = (
        call("find_symbol", find=find, symbol="ink", path="shades.less", line=2)
        for find in ("definitions", "references")
    )
    model.script(*lookups, say("Found."))
    send(chat, "Where is it?")
    shown(chat, "Found.")
    assert model.requests[1].messages[-1]["content"] == "shades.less:1:@ink: red;"
    assert "shades.less:3:b { color: @ink; }" in tool_result(model)


def test_the_first_run_card_leads_from_a_url_to_an_answer(code, chat, world, model):
    world.configure(default_model=None, providers=None)
    chat.get_by_label("API key or server URL").fill(model.url)
    chat.get_by_role("button", name="Connect", exact=True).click()
    expect(chat.get_by_label("API key or server URL")).to_be_hidden()
    model.script(say("A first answer."))
    send(chat, "Hello")
    shown(chat, "A first answer.")
    assert model.url in world.config.read_text()


def test_each_palette_command_does_its_job(code, chat, model):
    model.script(say("An endless answer", threading.Event()))
    send(chat, "A chat to come back to")
    shown(chat, "An endless answer")
    code.command("Pillion: Stop")
    shown(chat, "Interrupted")
    code.command("Pillion: New Chat")
    expect(chat.get_by_text("An endless answer")).to_have_count(0)
    code.command("Pillion: Recent Chats")
    expect(chat.get_by_role("heading", name="Chats", exact=True)).to_be_visible()
    chat.get_by_role("button", name="A chat to come back to").first.click()
    shown(chat, "An endless answer")
    code.command("Pillion: Open Config")
    expect(code.page.locator('.monaco-editor[data-uri$="/config.toml"]')).to_contain_text("default_model")
    code.command("Pillion: Show Logs")
    expect(code.page.locator(".part.panel .view-lines")).to_contain_text("[info]")
    code.command("View: Toggle Panel Visibility")
    code.command("Pillion: Focus Chat")
    expect(composer(chat)).to_be_focused()


def test_the_editors_proxy_carries_the_models_requests(code, chat, world, model):
    world.configure(providers={"mock": {"base_url": "http://model.invalid/v1"}})
    model.route = lambda request: request.path == "http://model.invalid/v1/chat/completions" and say("By proxy.")
    restarts(code, lambda: code.configure({"http.proxy": model.origin}))
    try:
        send(chat, "Hello")
        shown(chat, "By proxy.")
    finally:
        restarts(code, lambda: code.configure({"http.proxy": ""}))


def test_a_server_command_that_cannot_run_says_so_and_is_mended_by_the_setting(code, chat):
    try:
        code.use_server(["no-such-pillion", "serve"])
        shown(chat, "could not run no-such-pillion")
        code.use_server(["sh", "-c", "echo out of luck >&2; exit 3"])
        shown(chat, "exit code 3: out of luck")
    finally:
        restarts(code, lambda: code.use_server([]))
    expect(chat.get_by_text("out of luck")).to_have_count(0)
    expect(code.page.locator(".notification-toast", has_text="Pillion")).to_have_count(0)


def test_a_failed_set_up_gives_its_cause_and_can_be_tried_again(code, chat, world, model):
    offline_index(world.home).write_text("no-index = true\nno-cache = true\n")
    for marker in code.data.glob("User/globalStorage/pillion.pillion/environments/*/.ready"):
        marker.unlink()
    try:
        code.command("Pillion: Restart Server")
        shown(chat, "set-up failed while installing libraries")
    finally:
        offline_index(world.home)
    chat.get_by_role("button", name="Restart").click()
    model.script(say("Set up at last."))
    send(chat, "Typed during the set-up")
    shown(chat, "Set up at last.")


def test_no_server_starts_until_the_workspace_is_trusted(code, chat):
    code.configure({"security.workspace.trust.enabled": True, "security.workspace.trust.startupPrompt": "never"})
    code.reload()
    code.command("Pillion: Focus Chat")
    shown(code.page, "starts only in a trusted workspace")
    code.until(lambda: not code.servers())
    code.page.get_by_role("button", name="Manage Workspace Trust").click()
    restarts(code, code.page.get_by_role("button", name="Trust", exact=True).click)
    expect(composer(code.chat())).to_be_focused()
