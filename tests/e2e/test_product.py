"""Every screen and palette command of the packaged extension, at 280 px. The tests share one window."""

import json
import re
import threading
import zipfile

import pytest
from playwright.sync_api import expect

from support.agents import cast, repository
from support.editors import neovim
from support.history import PNG
from support.mcp import stub
from support.model import ScriptedModel, call, calls, say
from support.vscode import (
    CHECKOUT,
    VSCode,
    ask,
    button,
    choose,
    composer,
    fill,
    last_message,
    select,
    send,
    serious_faults,
    settings,
    shown,
)
from support.world import World

pytestmark = [pytest.mark.xdist_group("sidebar"), pytest.mark.timeout(300)]

LINES = "".join(f"line {number}\n" for number in range(1, 21))
RICH = """Costs $5 and $10, and $x^2$. See `code.txt:3`,
![x](http://127.0.0.1:1/x.png), [run](command:x) and <b>this</b>.

```python
print("hi")
```

```mermaid
graph LR
  A --> B
```"""


@pytest.fixture(scope="module")
def code(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("product").resolve())
    for name in ("code", "hunks", "review", "place"):
        world.write(f"{name}.txt", LINES)
    repository(world)
    with world.model, VSCode(world, server=CHECKOUT, settings={"git.enabled": True}) as code:
        code.chat()
        code.sidebar_width(280)
        yield code


@pytest.fixture
def world(code, tmp_path):
    with ScriptedModel() as code.world.model:
        code.world.configure(providers={"mock": {"base_url": code.world.model.url}})
        yield code.world
        code.screenshot(tmp_path / "window.png", window=True)


@pytest.fixture
def chat(code, world):
    code.command("Pillion: New Chat")
    expect(code.view().locator(".greeting")).to_be_visible()
    send(code.view(), "/new code")
    expect(code.view().locator(".waiting")).to_have_count(0)
    shown(code.view(), "Ask about your code")
    return code.view()


def test_rich_answers_render_and_every_screen_is_accessible_in_every_theme(code, chat, world, model, tmp_path):
    world.configure(mcp={"servers": {"notes": stub(), "broken": {"command": "nonesuch"}}})
    model.script(call("write_file", path="new.txt", content="new\n"), say(RICH))
    send(chat, "Show me")
    expect(button(chat, "Allow")).to_be_visible()
    assert serious_faults(chat) == []
    button(chat, "Allow").press("Enter")
    expect(chat.get_by_role("img", name="Diagram")).to_have_js_property("complete", True)
    expect(chat.locator(".katex")).to_have_count(1)
    expect(chat.locator(".hljs-string")).to_have_text('"hi"')
    shown(chat, "Costs $5 and $10")
    expect(chat.locator(".assistant").locator("b, [href], img[src^=http]")).to_have_count(0)
    chat.get_by_role("link", name="code.txt:3").click()
    shown(code.page, "Ln 3, Col 1")

    faults = []

    def look(name):
        for theme in ("light", "high-contrast", "dark"):
            code.theme(theme)
            code.screenshot(tmp_path / f"{name}-{theme}.png")
            faults.extend(f"{name}, {theme}: {each}" for each in serious_faults(chat))

    look("chat")
    choose(chat, "More actions", "Rewind to before this…")
    look("rewind")
    code.command("Pillion: Search History")
    look("history")
    code.command("Pillion: Manage Assistants")
    choose(chat, "Actions for Code", "Edit")
    look("assistant")
    button(chat, "Back").click()
    faults += serious_faults(chat)
    settings(code, "MCP servers")
    shown(chat, "nonesuch was not found")
    look("mcp")
    for page in ("Providers", "Default models", "Permissions", "Skills", "Backup", "General", "About"):
        button(chat, "Back").click()
        button(chat, re.compile(f"^{page}")).click()
        expect(chat.get_by_text("Loading…")).to_have_count(0)
        faults += serious_faults(chat)
    world.configure(mcp=None)
    assert faults == []


def test_a_message_is_edited_regenerated_removed_forked_and_rewound(code, chat, world, model):
    ask(chat, model, "First try", "Answer one.")
    model.script(say("Answer **two**."), say("Answer three."))
    button(chat, "Edit message").click()
    fill(chat, "Edited message", "Second try")
    shown(chat, "Answer two.")
    choose(chat, "More actions", "Show raw text")
    shown(chat, "Answer **two**.")
    button(chat, "Regenerate").click()
    shown(chat, "3/3")
    button(chat, "Previous branch").click()
    shown(chat, "2/3")
    button(chat, "Previous branch").click()
    shown(chat, "Answer one.")
    choose(chat, "More actions", "Remove from context")
    shown(chat, "Not sent to the model")
    send(chat, "/mode auto")
    expect(button(chat, "Mode: Auto")).to_be_visible()
    ask(chat, model, "Make it", call("write_file", path="made.txt", content="x"), "Made.")
    assert "First try" not in last_message(model)

    choose(chat, "More actions", "Rewind to before this…")
    shown(chat, "made.txt")
    button(chat, "Rewind").click()
    expect(composer(chat)).to_have_value("Make it")
    assert not (world.work / "made.txt").exists()
    button(chat, "Undo").click()
    shown(chat, "Made.")
    assert (world.work / "made.txt").exists()
    composer(chat).fill("")
    before = len(list((world.store / "threads").iterdir()))
    choose(chat, "More actions", "Fork into a new chat")
    code.until(lambda: len(list((world.store / "threads").iterdir())) == before + 1)


def test_the_composer_completes_attaches_and_obeys_the_pickers(code, chat, world, model):
    select(code, "code.txt", 2, 2)
    code.command("Pillion: Add Selection to Chat")
    expect(button(chat, "Remove code.txt:2-3")).to_be_visible()
    button(chat, "code.txt:2-3").click()
    chat.locator("[type=file]").set_input_files({"name": "a.md", "mimeType": "text/plain", "buffer": b"ENCLOSED"})
    for picker, typed in (("Assistant", "plan"), ("Model", "other")):
        code.command(f"Pillion: Switch {picker}")
        expect(chat.get_by_role("combobox")).to_be_focused()
        chat.get_by_role("combobox").fill(typed)
        code.page.keyboard.press("Enter")
    expect(button(chat, "Mode: Read-only")).to_be_visible()
    code.command("Pillion: Switch Mode")
    chat.get_by_role("option", name=re.compile("^Ask")).click()
    composer(chat).press_sequentially("See @hnks")
    expect(chat.get_by_role("option", name="hunks.txt")).to_be_visible()
    assert serious_faults(chat) == []
    composer(chat).press("Tab")
    composer(chat).dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    expect(composer(chat)).to_have_value("See @hunks.txt ")
    model.script(say("Seen."))
    composer(chat).press("Enter")
    shown(chat, "Seen.")
    text = last_message(model)
    assert (text.count("line 2\nline 3\n"), "ENCLOSED" in text, "20|line 20" in text) == (1, True, True)
    assert (len(model.requests), model.requests[0].body["model"]) == (1, "other-model")
    assert "read-only mode" not in model.requests[0].messages[0]["content"]

    button(chat, "code.txt:2-3").last.click()
    ask(chat, model, "And this?", "That too.")
    assert last_message(model).count('<selection name="code.txt:2-3">') == 2
    code.command("Pillion: Find in Chat")
    chat.get_by_role("search").get_by_role("textbox").fill("seen")
    shown(chat, re.compile(r"1 (of|/) ?1"))


def test_commands_on_a_selection_ask_in_the_chat_or_edit_in_place(code, chat, world, model):
    editor = select(code, "place.txt", 4, 1)
    for title, words in (
        ("Explain", "Explain"),
        ("Fix", "Fix"),
        ("Write Tests", "Write tests"),
        ("Document", "Document"),
    ):
        model.script(say(f"{title} is done."))
        code.command(f"Pillion: {title}")
        shown(chat, f"{title} is done.")
        assert re.search(f'^{words}.*"place.txt:4-4">\nline 4\n', model.requests[-1].messages[-1]["content"], re.S)

    model.script(call("edit_file", path="place.txt", old_text="line 4", new_text="LINE FOUR"), say("Done."))
    code.command("Pillion: Edit Selection…")
    code.answer_prompt("Shout it")
    expect(editor.page.locator(".codelens-decoration")).to_contain_text("Keep")
    editor.get_by_text("LINE FOUR").hover()
    shown(code.page.locator(".monaco-hover"), "Shout it")
    code.page.get_by_text("Open the turn that wrote this line").click()
    shown(chat, "Shout it")
    shown(chat, "1 file changed")


def test_changes_are_kept_and_reverted_hunk_by_hunk_in_the_diff_editor(code, chat, world, model):
    path = world.work / "hunks.txt"
    edits = (
        ("edit_file", {"path": "hunks.txt", "old_text": f"line {at}\n", "new_text": f"new {at}\n"}) for at in (2, 6, 10)
    )
    send(chat, "/mode auto")
    ask(chat, model, "Edit", calls(*edits), "Edited.")
    button(chat, re.compile(r"^hunks\.txt")).click()
    lenses = code.page.locator(".editor.modified .codelens-decoration a").filter(visible=True)

    def topmost(label):
        """VS Code reuses the lenses' elements, so their order in the page is not that of the lines."""
        found = lenses.filter(has_text=label)
        tops = code.until(lambda: found.evaluate_all("all => all.map((each) => each.getBoundingClientRect().top)"))
        return found.nth(tops.index(min(tops)))

    expect(lenses).to_have_count(6)
    topmost("Keep").click()
    expect(lenses).to_have_count(4)
    topmost("Revert").click()
    expect(lenses).to_have_count(2)
    shown(chat, "+1 −1")
    code.command("Pillion: Revert Changes in This File")
    code.until(lambda: path.read_text() == LINES.replace("line 2\n", "new 2\n"))
    expect(code.page.locator(".editor.modified")).to_be_hidden()
    button(chat, "Undo").click()
    button(chat, re.compile(r"^hunks\.txt \+")).click()
    expect(lenses).to_have_count(2)
    code.command("Pillion: Keep Changes in This File")
    expect(chat.get_by_text("1 file changed")).to_have_count(0)
    assert "new 10" in path.read_text()


def test_a_review_becomes_a_quick_fix_and_a_commit_message_fills_the_box(code, chat, world, model):
    path = world.write("review.txt", LINES.replace("line 5", "lnie 5"))
    model.script(
        call("report_finding", path="review.txt", line=5, quote="lnie", message="A slip.", fix="line"), say("One.")
    )
    code.command("Pillion: Review Working Changes")
    shown(chat, "One.")
    assert "+lnie 5" in last_message(model)
    model.script(say("Change a few lines"))
    code.command("Pillion: Write Commit Message")
    expect(code.page.locator(".scm-editor")).to_contain_text("Change a few lines")
    assert "+lnie 5" in last_message(model)

    code.open_file("review.txt").get_by_text("lnie 5").click()
    code.page.locator(".squiggly-warning").wait_for()
    fix = code.page.locator(".action-widget").get_by_text("Pillion: Apply the suggested fix")
    # VS Code drops its question when the diagnostics come again, as they do for a file that was just opened.
    code.until(lambda: code.page.keyboard.press("Control+.") or code.page.wait_for_timeout(500) or fix.count())
    fix.hover(force=True)
    code.page.keyboard.press("Enter")
    expect(code.page.locator(".squiggly-warning")).to_have_count(0)
    code.page.keyboard.press("Control+s")
    code.until(lambda: path.read_text() == LINES)


def test_a_hidden_chat_calls_for_the_user_and_a_form_is_filled_in(code, chat, world, model):
    server = stub() | {"env": {"TOKEN": "${input:token}"}}
    definition = world.write(".mcp.json", json.dumps({"servers": {"asks": server}}))
    gate = threading.Event()
    model.script(say("Hold on", gate), call("shell", command="true"), say("Finished."))
    send(chat, "Go on alone")
    shown(chat, "${input:token}")
    button(chat, "Allow").click()
    fill(chat, "token", "a value")
    shown(chat, "Hold on")
    definition.unlink()
    send(chat, "Then run it")
    shown(chat, "Then run it")
    code.command("Pillion: New Chat")
    code.command("View: Show Explorer")
    gate.set()
    expect(code.page.locator(".activitybar [aria-label^=Pillion] .badge-content")).to_have_text("1")
    expect(code.page.locator(".statusbar").get_by_label("Pillion needs your answer.").first).to_be_visible()
    code.page.locator(".notification-toast", has_text="needs your answer").get_by_role("button", name="Show").click()
    button(chat, "Deny").click()
    shown(chat, "Finished.")


def test_a_sub_agent_asks_is_merged_and_a_turn_has_a_timeline(code, chat, world, model, tmp_path):
    cast(model, Write=[call("write_file", path="child.txt", content="from the child\n"), say("Written.")])
    ask(chat, model, "Delegate", call("spawn_agent", task="Write it", name="writer"), "Started.")
    model.script(say("It has finished."))
    question = chat.get_by_role("region", name="Sub-agent writer asks")
    expect(question).to_contain_text("+from the child")
    code.screenshot(tmp_path / "asks.png")
    assert serious_faults(chat) == []
    button(question, "Allow").click()
    shown(chat, "It has finished.")
    button(chat, re.compile("^writer")).click()
    shown(chat, "Write it")
    button(chat, "Back to its parent").click()
    choose(chat, "Actions for writer", "Its changes")
    button(chat, "Merge").click()
    shown(chat, "1 file changed")
    assert (world.work / "child.txt").read_text() == "from the child\n"
    code.screenshot(tmp_path / "merged.png")
    button(chat, "More actions").first.click()
    chat.get_by_role("menuitem", name="Show the timeline").click()
    button(chat, re.compile("^Request 1")).click()
    shown(chat, "You are Pillion")
    code.screenshot(tmp_path / "timeline.png")
    assert serious_faults(chat) == []

    settings(code, "Schedules")
    button(chat, "Add a schedule").click()
    chat.get_by_label("Prompt").fill("Look around")
    fill(chat, "When", "0 0 1 1 *")
    model.script(say("All is well."))
    choose(chat, "Actions for Look around", "Run now")
    code.until(lambda: "Look around" in last_message(model))
    code.screenshot(tmp_path / "schedules.png")
    code.page.wait_for_timeout(1000)
    choose(chat, "Actions for Look around", "Open its last chat")
    shown(chat, "All is well.")


def test_a_chat_goes_on_in_neovim_and_then_in_the_terminal(chat, world, model):
    ask(chat, model, "Begun in VS Code", "Hello, VS Code.")
    model.script(say("Hello, Neovim."), say("Hello, terminal."))
    script = """
        vim.cmd.edit("code.txt") attached() act("Pillion: Open chat") shows("Hello, VS Code.")
        write("On in Neovim") act("Pillion: Send") shows("Hello, Neovim.") vim.wait(300) return true
    """
    neovim(world, script)
    assert world.run("chat", "--continue", stdin="On in the terminal\n").stdout == "Hello, terminal.\n"
    said = [each["content"].partition("\n")[0] for each in model.requests[-1].messages[1::2]]
    assert said == ["Begun in VS Code", "On in Neovim", "On in the terminal"]
    shown(chat, "Hello, terminal.")


def test_assistants_and_history_are_managed(code, chat, world, model):
    code.command("Pillion: Manage Assistants")
    button(chat, "New group").click()
    code.answer_prompt("Work")
    shown(chat, "Work")
    button(chat, re.compile("^Tutor")).click()
    fill(chat, "Name", "Coach")
    fill(chat, "Temperature", "0.5")
    chat.get_by_label("System prompt").fill("Be a COACH.")
    code.page.keyboard.press("Escape")
    button(chat, re.compile("^Coach")).click(button="right")
    chat.get_by_role("menuitem", name="Move to Work").click()
    button(chat.get_by_role("region", name="Work"), re.compile("^Coach")).click()
    ask(chat, model, "A zebra question", "Stripes.")
    assert model.requests[0].messages[0]["content"].startswith("Be a COACH.")
    assert model.requests[0].body["temperature"] == 0.5

    code.command("Pillion: Search History")
    choose(chat, "Actions for A zebra question", "Rename")
    code.answer_prompt("Horses")
    choose(chat, "Actions for Horses", "Export as Markdown…")
    code.answer_prompt(str(exported := world.home / "horses.md"), "Horses.md")
    code.until(lambda: exported.exists() and "Stripes." in exported.read_text())
    choose(chat, "Actions for Horses", "Delete")
    button(chat, "Recycle bin").click()
    button(chat, "Restore Horses").click()
    shown(chat, "The recycle bin is empty.")
    button(chat, "Back").click()
    chat.get_by_label("Search chats").fill("stripes")
    button(chat, re.compile(r"^Horses Stripes")).click()
    shown(chat, "A zebra question")


def test_settings_pages_change_the_config(code, chat, world, model):
    def configured(text):
        code.until(lambda: text in world.config.read_text())

    settings(code, "Default models")
    fill(chat, "Titles", "mock/other-model")
    configured('model = "mock/other-model"')
    settings(code, "Permissions")
    fill(chat, "New deny rule", "nonesuch")
    shown(chat, "names no tool")
    fill(chat, "New deny rule", "shell(rm *)")
    configured("shell(rm *)")
    button(chat, "Remove shell(rm *)").click()
    configured("deny = []")
    settings(code, "MCP servers")
    button(chat, "Add a server").click()
    chat.get_by_label("Name", exact=True).fill("mine")
    chat.get_by_label("Arguments, one a line").fill("\n".join(stub()["args"]))
    chat.get_by_label("Timeout (seconds)").fill("soon")
    fill(chat, "Command or URL", stub()["command"])
    expect(chat.get_by_role("alert")).to_contain_text("Timeout")
    fill(chat, "Timeout (seconds)", "30")
    button(chat, "1 tool").click()
    chat.get_by_label("echo").uncheck()
    configured("mine/echo")
    settings(code, "Skills")
    fill(chat, "New note: About you", "Likes tea.")
    shown(chat, "- Likes tea.")
    button(chat, "New skill").click()
    code.answer_prompt("brew")
    shown(code.page, "Write the steps here.")
    settings(code, "Backup")
    button(chat, "Back up now…").click()
    code.answer_prompt(str(backup := world.home / "all.zip"), "zip")
    shown(chat, "Done.")
    assert any(name.endswith("user.md") for name in zipfile.ZipFile(backup).namelist())
    settings(code, "Providers")
    model.script(call("get_code", door="front"), say("ok"))
    button(chat, "Test connection").click()
    shown(chat, "called a tool and took its result")

    settings(code, "General")
    chat.get_by_label("Language").select_option("zh-cn")
    code.command("Pillion: 管理助手")
    shown(chat, "新建助手")
    code.command("Pillion: 设置")
    button(chat, re.compile("^常规")).click()
    chat.get_by_label("语言").select_option("en")
    settings(code, "About")
    button(chat, "Changelog").click()
    shown(code.page, "Extension: Pillion")
    code.command("Pillion: Get Started")
    shown(code.page, "Keep or revert")


def test_a_long_chat_stays_small_and_a_stream_leaves_the_reader_alone(code, chat, world, model):
    world.write("big.txt", LINES * 20)
    gates = threading.Event(), threading.Event()
    paragraphs = "".join(f"Paragraph {at}.\n\n" for at in range(60))
    model.script(
        calls(*(("read_file", {"path": "big.txt"}) for _ in range(500))),
        say(paragraphs, gates[0], paragraphs, "More.\n\n", gates[1], "End."),
    )
    send(chat, "A long one")
    shown(chat, "Paragraph 59.")
    assert chat.locator("*").count() < 600
    log = chat.get_by_role("log")
    log.hover()
    code.page.mouse.wheel(0, -10)
    expect(button(chat, "Jump to latest")).to_be_visible()
    code.page.wait_for_timeout(300)
    place = chat.get_by_text("Paragraph 59.").first.bounding_box()
    gates[0].set()
    expect(chat.get_by_text("More.")).to_be_attached()
    assert chat.get_by_text("Paragraph 59.").first.bounding_box() == place
    button(chat, "Jump to latest").click()
    expect(chat.get_by_text("More.")).to_be_in_viewport()

    code.command("Developer: Reload Webviews")
    gates[1].set()
    shown(code.view(), "End.")
    for title in ("Open Chat in Editor Tab", "New Chat in Editor Tab"):
        code.command(f"Pillion: {title}")
    for name in ("A long one", "Pillion"):
        expect(code.page.locator(".tabs-container").get_by_text(name, exact=True)).to_be_attached()
    code.command("View: Close All Editors")


def test_a_sub_agent_is_steered_and_stopped_from_the_sidebar(code, chat, world, model):
    gate, never = threading.Event(), threading.Event()
    cast(model, Ponder=[say("Pondering", gate), say("Turning left", never)])
    ask(chat, model, "Delegate", call("spawn_agent", task="Ponder it", name="thinker"), "Started.")
    button(chat, re.compile("^thinker")).click()
    shown(chat, "Pondering")
    send(chat, "Go left")
    shown(chat, "Go left")
    gate.set()
    shown(chat, "Turning left")
    assert "Go left" in last_message(model)
    button(chat, "Back to its parent").click()
    button(chat, "Stop thinker").click()
    expect(button(chat, "Stop thinker")).to_have_count(0)
    button(chat, re.compile("^thinker")).click()
    shown(chat, "Interrupted")


def test_code_is_inserted_and_applied_and_a_files_image_is_shown(code, chat, world, model):
    world.write("dot.png", PNG)
    world.write("insert.txt", LINES)
    editor = select(code, "insert.txt", 2, 1)
    ask(chat, model, "Show me", calls(("glob", {"pattern": "*"}), text="![A dot](dot.png)\n\n```\nSNIPPET\n```"), "So.")
    expect(chat.get_by_alt_text("A dot")).to_have_attribute("src", re.compile("^data:image/png"))
    button(chat, "Insert at cursor").click()
    expect(editor).to_contain_text(re.compile(r"line\s1SNIPPET"))
    model.script(say("Applied."))
    button(chat, "Apply to file").click()
    shown(chat, "Applied.")
    assert re.search("Apply this code to insert.txt.*SNIPPET", last_message(model), re.S)
    code.command("File: Save All Files")


def test_a_dropped_file_is_sent_by_the_chosen_key_and_its_prompt_is_recalled(code, chat, world, model):
    def send_with(key):
        settings(code, "General")
        (choice := chat.get_by_label("Send a message with")).select_option(key)
        code.until(lambda: f'"{key}"' in (code.data / "User/settings.json").read_text())
        expect(choice).to_have_value(key)
        code.command("Pillion: Focus Chat")

    send_with("ctrlEnter")
    try:
        composer(chat).evaluate("""(box) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File(["DROPPED"], "notes.txt", { type: "text/plain" }));
          box.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }""")
        expect(button(chat, "Remove notes.txt")).to_be_visible()
        expect(button(chat, "Send")).to_have_attribute("title", "Send (Ctrl+Enter)")
        send(chat, "Read it")
        expect(composer(chat)).to_have_value("Read it\n")
        composer(chat).press("Backspace")
        model.script(say("Read.", gate := threading.Event()))
        composer(chat).press("Control+Enter")
        expect(working := code.page.locator(".statusbar-item[id^=pillion] .codicon-modifier-spin")).to_be_visible()
        gate.set()
        expect(working).to_have_count(0)
        assert "DROPPED" in last_message(model)
        composer(chat).press("ArrowUp")
        expect(composer(chat)).to_have_value("Read it")
        composer(chat).press("ArrowDown")
        expect(composer(chat)).to_have_value("")
    finally:
        send_with("enter")


def test_a_template_is_saved_edited_and_used(code, chat):
    code.command("Pillion: Manage Assistants")
    choose(chat, "Actions for Plan", "Save as a template")
    templates = chat.get_by_role("region", name="Templates")
    button(templates, "Actions for Plan").click()
    chat.get_by_role("menuitem", name="Edit", exact=True).click()
    fill(chat, "Name", "Scout")
    assert serious_faults(chat) == []
    button(chat, "Back").click()
    button(templates, re.compile("^Scout")).click()
    expect(chat.get_by_role("heading", name="Edit assistant")).to_be_visible()
    expect(chat.get_by_label("Name", exact=True)).to_have_value("Scout")
