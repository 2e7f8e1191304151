import json
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from support.client import RpcError, items
from support.history import PNG, UPLOAD, listed, plant, said
from support.model import call, say
from support.undo import Undoing, commit_all
from support.world import World

NASTY = '<script>alert(1)</script><img src="http://x.test/a.png"> [x](javascript:alert(1)) ![y](http://x.test/y.png)'


def export(client, thread, form):
    return client.call("thread/export", threadId=thread, format=form)["text"]


def test_html_stands_alone_and_all_content_stays_text(world, model, client, thread):
    world.write("a.txt", NASTY)
    model.script(call("read_file", path="a.txt"), say(f"**Bold** {NASTY}"))
    client.ask(thread, NASTY, images=[{**UPLOAD, "name": '"><script>.png'}])
    client.call("thread/update", threadId=thread, title="</title><script>")
    tags = []

    class Parser(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.append((tag, dict(attributes)))

    Parser().feed(export(client, thread, "html"))
    assert "script" not in dict(tags) and "strong" in dict(tags)
    assert [given["src"] for _, given in tags if "src" in given] == [f"data:image/png;base64,{UPLOAD['data']}"]
    assert not [given for _, given in tags if "javascript" in given.get("href", "")]


def test_an_unclosed_fence_swallows_no_later_markdown(world, model, client, thread):
    world.write("a.md", "```\n## Not a heading\n")
    model.script(call("read_file", path="a.md"), say("Cut off:\n````py\nprint("), say("Fine"))
    client.ask(thread, "One")
    client.ask(thread, "Two")
    tokens = MarkdownIt().parse(export(client, thread, "markdown"))
    headings = [tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open"]
    assert headings == ["One", "You", "Pillion", "You", "Pillion"]


def test_json_comes_back_with_its_branches_and_images_but_no_permission(world, model, client, thread, tmp_path):
    world.write("a.txt", "the whole private file")
    model.script(call("write_file", path="b.txt", content="x"), say("First"), say("Second"))
    turn = client.start(thread, "Look 数据\u2028", images=[UPLOAD])
    client.respond(thread, "allowForThread")
    client.finished(turn)
    client.finished(client.call("turn/regenerate", threadId=thread)["turnId"])
    client.call("thread/update", threadId=thread, overrides={"mode": "unrestricted"})
    file = tmp_path / "chat.json"
    assert world.run("threads", "export", thread, "-o", str(file)).returncode == 0
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    elsewhere = World(tmp_path / "elsewhere")
    try:
        other = elsewhere.serve()
        assert other.call("import", path=str(file))["added"] == {"chats": 1}
        assert other.call("import", path=str(file))["added"] == {}
        assert other.turns(thread) == client.turns(thread)
        other.call("thread/switch", threadId=thread, turnId=turn)
        assert said(other.turns(thread))[-1] == "First"
        assert [path.read_bytes() for path in elsewhere.store.glob("blobs/*/*")] == [PNG]
        records = [json.loads(line) for line in elsewhere.log(thread).read_bytes().splitlines()]
        assert not [each for each in records if "allow" in each or "mode" in each.get("overrides", {})]
    finally:
        elsewhere.close()


@pytest.mark.parametrize("command", ["mkdir new", "rmdir old", "touch file"])
def test_json_leaves_out_what_a_rewind_would_need_and_says_so(world, client, command):
    (world.work / "old").mkdir()
    commit_all(world)
    (chat := Undoing(world, client)).shell(command)
    (turn,) = json.loads(export(client, chat.thread, "json"))["turns"]
    (item,) = items(turn, "tool")
    assert item["uncovered"] == ["Changes made before the chat was exported."]
    assert item.keys().isdisjoint({"changes", "newFolders", "removedFolders"})


def test_a_file_that_is_no_export_is_refused_and_an_id_is_no_path(world, client, tmp_path):
    document = json.loads(export(client, plant(world, "chat", ("q", "a")), "json"))
    file = tmp_path / "chat.json"
    for text, cause in [("[1", "not a chat"), ("{}", "not a chat"), (json.dumps({**document, "version": 2}), "newer")]:
        file.write_text(text)
        with pytest.raises(RpcError, match=cause):
            client.call("import", path=str(file))
    document["thread"]["id"] = "../escape"
    file.write_text(json.dumps(document))
    assert client.call("import", path=str(file))["threadId"] in listed(client)
    assert not (world.store / "escape").exists()
