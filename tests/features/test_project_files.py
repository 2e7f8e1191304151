"""Instructions, skills, commands and plugins, as other tools' users have them."""

import json
import random
import subprocess

import pytest

from pillion.workspace.project_files import FileProblem, frontmatter
from support.client import RpcError, items
from support.commands import use
from support.mcp import status, stub
from support.model import call, say

SKILL = "---\nname: deploy\ndescription: Ship it: to staging # or prod\n---\nRun the SHIP steps.\n"


def as_saved_on_windows(text):
    return "\ufeff" + text.replace("\n", "\r\n")


def test_the_first_request_is_small(model, sent):
    sent()
    assert len(model.requests[0].raw) < 8_000


def test_instructions_come_nearest_last_once_each_and_when_they_apply(world, model):
    for name, text in {
        ".git/HEAD": "",
        "AGENTS.md": "ROOT rule. See @docs/style.md and `@docs/unused.md`.",
        "CLAUDE.md": "@AGENTS.md",
        "docs/style.md": "STYLE rule",
        "docs/unused.md": "UNUSED",
        ".github/copilot-instructions.md": as_saved_on_windows("COPILOT\nrule"),
        ".github/instructions/py.instructions.md": as_saved_on_windows("---\napplyTo: **/*.{py,pyi}\n---\nPYTHON rule"),
        ".claude/rules/go.md": "---\npaths:\n  - '**/*.go'\n---\nGO rule",
        "app/agents.md": "OVERRIDDEN",
        "app/AGENTS.override.md": "APP rule",
        "app/CLAUDE.local.md": "long " * 9_000,
        "app/lib/CLAUDE.md": "NESTED rule",
        "app/lib/a.py": "pass",
    }.items():
        world.write(name, text)
    client = world.serve(rootUri=(world.work / "app").as_uri())
    model.script(call("read_file", path="lib/a.py"), call("read_file", path="lib/a.py"), say("Done."))
    turn = client.ask(client.new_thread(), "Go.")
    first, last = (str(model.requests[at].messages) for at in (0, -1))

    assert first.index("COPILOT\\nrule") < first.index("STYLE") < first.index("ROOT") < first.index("APP rule")
    assert [word for word in ("UNUSED", "OVERRIDDEN", "NESTED", "PYTHON", "GO rule") if word in first] == []
    assert [last.count(word) for word in ("ROOT", "NESTED", "PYTHON", "GO rule")] == [1, 1, 1, 0]
    assert "CLAUDE.local.md: only its first 40,000" in items(turn, "notice")[0]["text"]


@pytest.mark.parametrize("name", [".mcp.json", ".pillion/hooks.json"])
def test_a_file_that_cannot_be_looked_at_is_named(world, sent, name):
    (path := world.write(name, "")).unlink()
    path.symlink_to(path)
    sent()
    assert str(path) in sent.notices


def test_a_repository_cannot_import_a_secret_or_a_file_outside_it(world, sent):
    (world.home / "diary.md").write_text("PRIVATE")
    world.write(".env", "PRIVATE")
    world.write("AGENTS.md", "Read @.env and @~/diary.md")
    (world.work / "CLAUDE.md").symlink_to(world.home / "diary.md")
    assert "PRIVATE" not in sent()
    assert sent.notices.count("was not read") == 3


def test_skills_load_on_demand_and_a_bad_one_costs_only_itself(world, client, sent):
    world.write(".claude/skills/other-name/skill.md", as_saved_on_windows(SKILL))
    world.write(".claude/skills/other-name/notes.md", "SIBLING")
    world.write(".agents/skills/bad/SKILL.md", '---\nname: bad\ndescription: "open\n---\n')
    world.write(".github/skills/quiet/SKILL.md", "---\ndescription: QUIET\ndisable-model-invocation: True\n---\nHUSH")
    world.write("../home/.agents/skills/deploy/SKILL.md", SKILL.replace("Ship", "Personal"))
    prompt = sent()
    assert "- deploy: Ship it: to staging # or prod" in prompt
    assert [word for word in ("SHIP steps", "Personal", "QUIET") if word in prompt] == []
    assert "bad/SKILL.md, line 4" in sent.notices.replace("\\", "/")
    assert "notes.md" in use(world, client, "skill", "ask", name="deploy")["output"]
    assert use(world, client, "skill", "ask", name="deploy", file="notes.md")["output"] == "SIBLING"
    assert (
        use(world, client, "skill", "ask", name="deploy", file="../../../.github/skills/quiet/SKILL.md")["status"]
        == "failed"
    )
    assert "HUSH\n\nnow" in sent("/quiet now")


def test_command_files_count_arguments_as_their_folder_does(world, model, client, thread, sent):
    world.write("a.txt", "CONTENT")
    world.write(
        ".claude/commands/git/fix.md", as_saved_on_windows("---\nargument-hint: [a] [b]\n---\nA=$0 B=$1 @a.txt")
    )
    world.write(".opencode/commands/open.md", "A=$1 all=$ARGUMENTS costs $100")
    world.write(".github/prompts/plain.prompt.md", "Review.")
    world.write(".claude/commands/run.md", "Saw !`mkdir $0`")
    assert client.call("complete", text="/git")["suggestions"][0]["label"] == "/git:fix [a] [b]"
    expanded = sent('/git:fix "x y" z')
    assert ("A=x y B=z" in expanded, "CONTENT" in expanded) == (True, True)
    assert "A=x all=x z costs $100" in sent("/open x z")
    assert "Review.\n\nthis" in sent("/PLAIN this")
    assert "AGENTS.md" in sent("/init")

    model.script(say("Done."))
    turn = client.start(thread, "/run 'a;touch pwned'")
    assert client.respond(thread, "allow")["arguments"] == {"command": "mkdir 'a;touch pwned'"}
    client.finished(turn)
    assert not (world.work / "pwned").exists()
    with pytest.raises(RpcError, match="no command /nonesuch"):
        client.start(thread, "/nonesuch")


def test_a_commands_allowed_tools_need_trust_and_last_one_turn(world, model, client, thread):
    world.write(".claude/commands/ok.md", "---\nallowed-tools: Bash(touch:*), Read\n---\nGo")
    model.script(call("shell", command="touch hi"), say("Done."), call("shell", command="touch hi"))
    turn = client.start(thread, "/ok")
    assert client.respond(thread, "allow")["approval"]["shown"].startswith("shell(touch *)")
    client.finished(turn)
    client.start(thread, "Again.")
    assert client.approval()["name"] == "shell"


def test_skills_and_plugins_are_installed_switched_and_removed(world, client, sent):
    source = world.folder / "kit"
    world.write("../kit/skills/deploy/SKILL.md", SKILL)
    world.write("../kit/commands/hello.md", "PLUGGED")
    world.write("../kit/.mcp.json", json.dumps({"mcpServers": {"s": stub()}}))
    for arguments in (
        ["init", "-q"],
        ["add", "."],
        ["-c", "user.name=t", "-c", "user.email=t@t", "commit", "-qm", "x"],
    ):
        subprocess.run(["git", *arguments], cwd=source, env=world.env, check=True)

    def skills():
        return {each["name"]: each["origin"] for each in client.call("library/list")["skills"]}

    assert client.call("plugin/install", source=source.as_uri())["names"] == ["kit"]
    assert (skills()["deploy"], status(client, "s")["state"]) == ("plugin", "unapproved")
    (definition,) = client.call("library/list")["definitions"]
    assert "approved" in world.run("trust", "approve", definition["id"]).stdout
    assert "PLUGGED" in sent("/hello")
    status(client, "s", "ready")
    client.call("plugin/enable", name="kit", enabled=False)
    assert (skills(), client.call("mcp/list")["servers"]) == ({"papers": "bundled"}, [])
    client.call("plugin/remove", name="kit")
    assert client.call("library/list")["plugins"] == []

    assert client.call("skill/install", source=str(source))["names"] == ["deploy"]
    client.call("skill/create", name="mine", description="For: this", inProject=True)
    assert skills() == {"mine": "project", "deploy": "user", "papers": "bundled"}
    client.call("skill/remove", name="deploy")
    for method, params in (("remove", {"name": "mine"}), ("create", {"name": "../x"}), ("install", {"source": "-x"})):
        with pytest.raises(RpcError):
            client.call(f"skill/{method}", **params)
    assert skills() == {"mine": "project", "papers": "bundled"}


def test_any_frontmatter_is_read_or_refused_with_a_line():
    rng = random.Random(2)
    pieces = [
        "name",
        "paths",
        ": ",
        ":",
        "\n",
        "\n  ",
        "- ",
        "[",
        "]",
        "{",
        "'",
        '"',
        "#",
        "*a",
        "&a",
        "|",
        "中",
        "\t",
        "\0",
    ]
    for _ in range(2000):
        text = f"---\n{''.join(rng.choices(pieces, k=rng.randint(1, 12)))}\n---\nBody"
        try:
            assert frontmatter(text)[1] == "Body"
        except FileProblem as problem:
            assert problem.at("a.md").message.startswith("a.md, line ")
