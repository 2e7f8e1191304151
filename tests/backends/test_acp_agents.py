"""Other vendors' agents: a scripted one for each part of the protocol, and two real ones on a scripted model."""

import json
import sys

import pytest

from support import parts
from support.agents import cast, repository, states
from support.client import items
from support.files import Editor
from support.mcp import offered, stub
from support.model import call, json_reply, say
from support.world import ROOT, eventually

STUB = [sys.executable, "-S", str(ROOT / "tests/support/acp_stub.py")]


def steps(*pairs):
    return json.dumps(pairs)


def report(turn):
    assert turn["status"] == "completed", turn
    return json.loads(items(turn, "assistant")[-1]["text"])


@pytest.fixture
def scripted(world):
    world.configure(default_model="acp/stub", agents={"external": {"stub": {"command": STUB}}})


def test_an_agents_calls_files_and_terminals_go_through_pillion(world, scripted):
    world.configure(mcp={"servers": {"mine": stub()}}, permissions={"deny": ["read_file(hidden.txt)", "shell(rm *)"]})
    editor, path = Editor(world), world.write("a.txt", "saved\n")
    client, thread, uri = editor.client, editor.thread, editor.open(path)
    editor.type(uri, (0, 0), "typed ")
    edit = {
        "toolCallId": "1",
        "title": "Edit it",
        "kind": "edit",
        "content": [{"type": "diff", "path": str(path), "newText": "new\n"}],
    }
    turn = client.start(
        thread,
        steps(
            ("update", {"sessionUpdate": "agent_thought_chunk", "content": {"type": "text", "text": "Hmm."}}),
            (
                "update",
                {"sessionUpdate": "plan", "entries": [{"content": "Edit", "priority": "low", "status": "completed"}]},
            ),
            ("fs/read_text_file", {"path": str(path)}),
            ("fs/read_text_file", {"path": str(world.write("hidden.txt", "HIDDEN"))}),
            ("permit", edit),
            ("fs/write_text_file", {"path": str(path), "content": "new\n"}),
            ("update", {"sessionUpdate": "tool_call_update", "toolCallId": "1", "status": "completed"}),
            ("permit", {"toolCallId": "2", "title": "Tidy", "kind": "execute", "rawInput": {"command": "ls; rm x"}}),
            ("terminal", {"command": "sh", "args": ["-c", "echo out; exit 4"]}),
        ),
    )
    assert "+new" in client.respond(thread, "allow")["diff"]
    client.respond(thread, "allow")
    client.finished(turn)
    stored = client.turns(thread)[0]
    read, hidden, allowed, _, refused, _, exited, output, _ = report(stored)["answers"]
    assert (read["content"], "not allow" in hidden["message"], editor.texts[uri]) == ("typed saved\n", True, "new\n")
    assert [each["outcome"]["optionId"] for each in (allowed, refused)] == ["allow_once", "reject_once"]
    assert (exited, output["output"][:4]) == ({"exitCode": 4}, "out\n")
    assert (report(stored)["servers"], report(stored)["modes"]) == (["mine"], ["default"])
    assert ("sandbox" in items(stored, "notice")[0]["text"], items(stored, "reasoning")[0]["text"]) == (True, "Hmm.")
    assert items(stored, "tool")[0]["arguments"] == {"steps": [{"text": "Edit", "status": "done"}]}
    assert "REPLAYED" not in str(stored)
    client.call("thread/rewind", threadId=thread, turnId=turn, restore="files")
    assert editor.texts[uri] == "typed saved\n"
    assert {each["ref"]: each for each in client.call("model/list")["models"]}["acp/stub"]["external"]


def test_a_session_is_resumed_or_else_told_the_chat(world, model, scripted, client, thread):
    client.ask(thread, steps(("say", "FIRST")))
    client.close()
    client = world.serve()
    second = report(client.ask(thread, steps(), mode="read-only"))
    assert (second["opened"], second["modes"], second["prompt"]) == ("session/load", ["plan"], ["[]"])
    model.script(say("OURS"))
    client.ask(thread, "And you?", model="mock/test-model")
    assert "FIRST" in str(model.requests[0].messages)
    last = report(client.ask(thread, steps()))
    assert (last["opened"], "Assistant: OURS" in last["prompt"][0]) == ("session/new", True)
    assert client.call("thread/search", query="FIRST")["hits"][0]["threadId"] == thread


@pytest.mark.parametrize(("flags", "prefix"), [([], ""), (["--config-options"], "access=")])
def test_an_agent_with_codex_s_modes_never_has_more_rights_than_the_chat(
    world, scripted, client, thread, flags, prefix
):
    codex = {"command": [*STUB, *flags], "env": {"MODES": "agent read-only agent-full-access"}}
    world.configure(agents={"external": {"stub": codex}})
    for mode in ("ask", "auto", "read-only", "unrestricted"):
        assert "unasked" not in str(items(client.ask(thread, steps(), mode=mode), "notice"))
    world.configure(permissions={"deny": ["shell(rm *)"]})
    expected = ["read-only", "agent", "read-only", "agent", "read-only"]
    assert report(client.ask(thread, steps(), mode="auto"))["modes"] == [prefix + each for each in expected]


def test_an_agent_that_cannot_be_made_to_ask_is_pointed_out_once(world, scripted, client, thread):
    world.configure(agents={"external": {"stub": {"env": {"MODES": "yolo"}, "mode": "yolo"}}})
    turns = [client.ask(thread, steps(), mode=mode) for mode in ("read-only", "read-only", "ask")]
    first, second, third = (" ".join(each["text"] for each in items(turn, "notice")) for turn in turns)
    assert ("no mode that is known to ask" in first, second, "as the config says" in third) == (True, "", True)
    assert report(turns[1])["modes"] == []


def test_an_agent_that_is_missing_dies_hangs_or_wants_a_sign_in_says_so(world, scripted, client, thread):
    others = {"gone": ["no-such-agent"], "mute": ["sleep", "600"], "locked": [*STUB, "--sign-in"]}
    world.configure(
        agents={"silence_timeout": 0.5, "external": {name: {"command": each} for name, each in others.items()}}
    )
    assert "no-such-agent" in client.ask(thread, "Hi", model="acp/gone")["error"]["message"]
    died = client.ask(thread, steps(("say", "Last words"), ("die", "out of luck")))
    assert ("code 1" in died["error"]["message"], "out of luck" in died["error"]["message"]) == (True, True)
    assert items(died, "assistant")[0]["text"] == "Last words"
    assert "said nothing" in client.ask(thread, steps(("sleep", 600)))["error"]["message"]
    turn = client.start(thread, steps(), model="acp/locked")
    assert client.respond(thread, "allow", message="Browser")["approval"]["choices"] == ["Browser"]
    assert client.finished(turn)["status"] == "completed"
    world.configure(agents={"start_timeout": 0.3})
    assert "did not answer" in client.ask(thread, "Hi", model="acp/mute")["error"]["message"]


def test_an_agent_can_be_a_sub_agent_once_the_user_agrees(world, model, scripted, client, thread):
    model.script(call("spawn_agent", task=steps(("say", "Hello")), model="acp/stub", wait=True), say("Done."))
    turn = client.start(thread, "Go.", model="mock/test-model", mode="auto")
    assert "sandbox" in client.respond(thread, "allow")["approval"]["reason"]
    client.finished(turn)
    assert "session/new" in model.requests[-1].messages[-1]["content"]


def real_agent(world, name, url):
    """Installed here, with its own home and nothing to reach but the scripted model."""
    home = world.folder / name
    if name == "opencode":
        command = [str(parts.agent(name)), "acp"]
        off = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE", "EXTERNAL_SKILLS")
        env = {"OPENCODE_PURE": "1", "npm_config_offline": "true", **{f"OPENCODE_DISABLE_{each}": "1" for each in off}}
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": url, "apiKey": "none"},
            "models": {"m": {}},
        }
        file = home / ".config/opencode/opencode.json"
        config = {"model": "mock/m", "enabled_providers": ["mock"], "share": "disabled", "provider": {"mock": provider}}
    else:
        script = (
            parts.npm("qwen", "--ignore-scripts", "@qwen-code/qwen-code@0.24.4") / "@qwen-code/qwen-code/cli-entry.js"
        )
        command = [str(parts.conda("node22", "nodejs=22") / "bin/node"), str(script), "--acp"]
        env = {
            "OPENAI_BASE_URL": url,
            "OPENAI_API_KEY": "none",
            "OPENAI_MODEL": "m",
            "QWEN_CODE_DISABLE_PRECONNECT": "1",
        }
        file = home / ".qwen/settings.json"
        config = {
            "security": {"auth": {"selectedType": "openai"}},
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
            "memory": {"enableManagedAutoMemory": False, "enableManagedAutoDream": False},
            "ui": {"enableFollowupSuggestions": False},
        }
    file.parent.mkdir(parents=True)
    file.write_text(json.dumps(config))
    world.configure(agents={"external": {name: {"command": command, "env": {**env, "HOME": str(home)}}}})


def without_side_requests(model):
    """An agent asks for titles and the like, with no tools."""
    plain = json_reply({"choices": [{"message": {"role": "assistant", "content": "Title"}, "finish_reason": "stop"}]})
    model.route = lambda request: (
        request.method == "POST" and not offered(request) and (say("Title") if request.body.get("stream") else plain)
    )


@pytest.mark.timeout(400)
@pytest.mark.parametrize(
    ("name", "tool", "path"), [("opencode", "write", "filePath"), ("qwen", "write_file", "file_path")]
)
def test_a_real_agent_finishes_a_turn_with_a_call_that_can_be_undone(world, model, name, tool, path):
    repository(world)
    real_agent(world, name, model.url)
    without_side_requests(model)
    made, client = world.work / "made.txt", world.serve()
    model.script(call(tool, **{path: str(made), "content": "made\n"}), say("It is ", "made."))
    turn = client.start(thread := client.new_thread(), "Make it.", model=f"acp/{name}")
    assert "+made" in client.respond(thread, "allow")["diff"]
    assert client.finished(turn)["status"] == "completed"
    assert (made.read_text(), items(client.turns(thread)[0], "assistant")[-1]["text"]) == ("made\n", "It is made.")
    client.call("changes/revert", threadId=thread)
    assert not made.exists()


@pytest.mark.timeout(400)
def test_real_opencode_supervises_a_sub_agent(world, model):
    with type(model)() as theirs:
        real_agent(world, "opencode", theirs.url)
        without_side_requests(theirs)
        cast(model, count=[say("Forty-two.")])
        theirs.script(
            call("pillion_spawn_agent", task="count them", name="kid", model="mock/test-model", wait=True),
            say("Heard."),
        )
        client = world.serve()
        turn = client.ask(thread := client.new_thread(), "Delegate.", model="acp/opencode", mode="unrestricted")
        assert (turn["status"], eventually(lambda: states(client, thread))) == ("completed", {"kid": "completed"})
        assert "Forty-two." in str(theirs.requests[-1].messages[-1])
