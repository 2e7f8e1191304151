import codecs
import os
import random
import re
import sys
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import tomlkit

from pillion.config.file import ConfigFile
from pillion.config.folders import Folders
from pillion.domain.errors import PillionError

CLEAN = """\
# my models
default_model = "work/some-model"  # the usual one

[providers.work]
base_url = "http://127.0.0.1:9/v1"

[permissions]
allow = [
    "shell(git status *)",  # harmless
]
"""
SAVED_AS = {
    "plain": lambda text: text.encode(),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom and crlf": lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
}


@pytest.fixture
def config(tmp_path):
    return ConfigFile(tmp_path / "config.toml")


@pytest.mark.parametrize("form", SAVED_AS)
def test_an_edit_keeps_comments_bom_and_line_ends(config, form):
    config.path.write_bytes(SAVED_AS[form](CLEAN))
    assert config.read().default_model == "work/some-model"
    config.edit(lambda document: document.update(default_model="work/other"))
    config.allow(["shell(ls *)", "shell(git status *)"])
    expected = CLEAN.replace("some-model", "other").replace("harmless\n", 'harmless\n    "shell(ls *)",\n')
    assert config.path.read_bytes() == SAVED_AS[form](expected)


BROKEN = [
    ("```toml\n[retry]\n```\n", 1, "Markdown fence"),
    ("[retry]\nmax_attempts =\u00a01\n", 2, "not a plain space"),
    ("[retry]\rmax_attempts = 1\r", 1, "LF or CRLF"),
    ("# a\n\ndefault_model = work/m\n", 3, "put text in quotes"),
    ("[retry]\nmax_attempts = 2\nmax_attempts = 3\n", 3, "not valid TOML"),
    ('# a\nfailover = [\n  "a/b",\n\n', 2, "not valid TOML"),
    ("\ndefault_model = “a/b”\n", 2, "straight quotes"),
    ('[network]\nextra_ca_file = "C:\\Users\\me\\ca.pem"\n', 2, "single quotes"),
    ("# max_attempts = 3\n[retry]\nbase_delay = 1\nmax_attempts = 0\n", 4, "retry.max_attempts should be greater"),
    ('[retry]\n\nmax_attempts = "many"\n', 3, "should be a whole number"),
    ("[retry]\nmax_attempts = true\n", 2, "should be a whole number"),
    ("[retry]\nmax_delay = inf\n", 2, "should be a finite number"),
    ('[providers.a]\napi = "gemini"\nbase_url = "http://a"\n[providers.b]\napi = "opnai"\n', 5, "'openai-chat'"),
    ('[providers.a]\nbase_url = "localhost:8080"\n', 2, "should be an address"),
    ('[providers.a]\nbase_url = "https://me:hunter2@a.example"\n', 2, "should not hold a user name or password"),
    ('[providers.openai]\napi_key_env = "sk-hunter2"\n', 2, "the name of a variable"),
    ('\n[providers.work]\napi = "anthropic"\n', 2, "has no base_url"),
    ('[providers."a/b"]\nbase_url = "http://a"\n', 1, "without a slash"),
    ('[providers.openai]\nheaders = { X-Team = "a\\nb" }\n', 2, "one line of ASCII"),
    ('[providers.openai.models."gpt-4.1"]\nvision = true\ncontext_window = -1\n', 3, "context_window should be"),
    ('\n\ndefault_model = "gpt-4o"\n', 3, "should be provider/model"),
    ('\nfailover = [\n  "a/b",\n  7,\n]\n', 2, "entry 2 of failover"),
    ('[permissions]\nallow = "shell(ls)"\n', 2, "square brackets"),
    ('[parameters]\nresponse_format = "xml"\n', 2, "parameters.response_format"),
    ('[titles]\nprompt = """\nenabled = 1\n"""\nenabled = "maybe"\n', 5, "true or false"),
]


@pytest.mark.parametrize("form", ["plain", "bom and crlf"])
@pytest.mark.parametrize(("text", "line", "words"), BROKEN)
def test_a_broken_config_names_its_line_and_is_never_overwritten(config, form, text, line, words):
    config.path.write_bytes(content := SAVED_AS[form](text))
    for attempt in (config.read, lambda: config.allow(["shell(ls)"])):
        with pytest.raises(PillionError) as caught:
            attempt()
        assert caught.value.kind == "config"
        assert caught.value.message.startswith(f"{config.path}, line {line}: ")
        assert words in caught.value.message
        assert "hunter2" not in caught.value.message
    assert config.path.read_bytes() == content


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (CLEAN.encode("utf-16"), "line 1: this is not UTF-8"),
        (codecs.BOM_UTF8 + b"#\n#\n#\xe9\n", "line 3: this is not UTF-8"),
        (b"#" * 300_000, "larger than"),
        (b"a = " + b"[" * 5000, "too deeply"),
        (b"a = " + b"9" * 5000, "too long"),
    ],
    ids=["utf-16", "latin-1", "large", "deep", "long number"],
)
def test_an_unreadable_config_says_why(config, content, words):
    config.path.write_bytes(content)
    with pytest.raises(PillionError, match=words):
        config.read()


def test_a_mistyped_key_is_a_warning_with_the_near_name(config):
    config.path.write_text(
        'defaultModel = "a/b"\n[providers.openai]\napi_key = "sk-hunter2"\nfailover = []\n[Retry]\nmax_attempts = 1\n'
    )
    assert config.read().retry.max_attempts == 5
    assert [
        re.sub(r".*, line | is not a setting and is ignored", "", each)
        for each in sorted(each.message for each in config.warnings)
    ] == [
        "1: defaultModel; did you mean default_model?",
        "3: providers.openai.api_key; keys do not belong in this file, so use `pillion models key` or api_key_env.",
        "4: providers.openai.failover; move it above the first [table].",
        "5: Retry; did you mean retry?",
    ]


def test_a_choice_may_be_in_any_letter_case(config):
    config.path.write_text('[permissions]\nmode = "Read-Only"\n[providers.OpenAI]\napi = "OpenAI-Chat"\n')
    settings = config.read()
    assert (settings.permissions.mode, settings.providers["OpenAI"].api) == ("read-only", "openai-chat")


def test_an_edit_that_would_break_the_config_is_not_saved(config):
    config.path.write_text(CLEAN)
    with pytest.raises(PillionError):
        config.edit(lambda document: document.update(default_model=3))
    assert config.path.read_text() == CLEAN


def test_two_quick_saves_of_the_same_size_are_both_seen(config):
    for name in "ab":
        config.path.write_text(f'default_model = "{name}/m"')
        assert config.read().default_model == f"{name}/m"


def test_a_config_at_rest_is_not_opened_again_and_its_next_save_is_seen(config, monkeypatch):
    clock, opened, really_open = [0], [], Path.open
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])
    config.path.write_text('default_model = "a/one"')
    config.read()
    clock[0] += 10
    config.read()
    (draft := config.path.with_suffix(".draft")).write_text('default_model = "a/two"')
    monkeypatch.setattr(Path, "open", lambda path, *mode: opened.append(path) or really_open(path, *mode))
    assert (config.read().default_model, opened) == ("a/one", [])

    before = config.path.stat()
    os.utime(draft, ns=(before.st_atime_ns, before.st_mtime_ns))
    draft.replace(config.path)
    assert config.read().default_model == "a/two"


def test_quick_saves_are_seen_where_the_times_of_files_are_coarse(config, monkeypatch):
    config.path.write_text('default_model = "a/one"')
    status = config.path.stat()
    monkeypatch.setattr(os, "stat", lambda *_, **__: status)
    for model in ("a/two", "a/six", "a/ten"):
        config.path.write_text(f'default_model = "{model}"')
        assert config.read().default_model == model


def test_warnings_come_back_when_a_mistake_is_undone(config):
    config.path.write_text("defalt_model = 1")
    warnings = config.read() and config.warnings
    config.path.write_text("defalt_model = 1\n[")
    with pytest.raises(PillionError):
        config.read()
    config.path.write_text("defalt_model = 1")
    assert config.read() and warnings and config.warnings == warnings


def test_windows_that_edit_at_once_lose_no_rule(config):
    rules = [f"shell(task{number})" for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda rule: ConfigFile(config.path).allow([rule]), rules))
    assert sorted(config.read().permissions.allow) == rules


@pytest.mark.skipif(sys.platform == "win32", reason="links and modes")
def test_an_edit_keeps_a_link_and_its_mode(config, tmp_path):
    real = tmp_path / "dotfiles.toml"
    real.write_text(CLEAN)
    real.chmod(0o640)
    config.path.symlink_to(real)
    config.allow(["shell(ls)"])
    assert config.path.is_symlink()
    assert "shell(ls)" in real.read_text()
    assert real.stat().st_mode & 0o777 == 0o640


def _random_config(rng):
    """Every way that TOML offers to write the tables that Pillion edits."""
    url = 'base_url = "http://a.example"'
    providers = [
        ("", []),
        (f"providers = {{ a = {{ {url} }} }}", []),
        (f"providers.a.{url}", []),
        (f'providers.a.{url}\nproviders.a.api = "gemini"', []),
        ("", [f"[providers]\na = {{ {url} }}"]),
        ("", [f"[providers]\na.{url}"]),
        ("", [f"[providers.a]\n{url}"]),
        ("", [f"[providers.a]\n{url}\nmodels.x.vision = true"]),
        ("", [f"[providers.a]\n{url}\nmodels = {{ x = {{}} }}"]),
        ("", [f"[providers.a]\n{url}", "[providers.groq]", "[providers.a.models.x]"]),
    ]
    permissions = [
        ("", []),
        ('permissions.mode = "auto"', []),
        ('permissions = { mode = "auto" }', []),
        ('permissions.allow = ["x"]', []),
        ("", ["[permissions]"]),
        ("", ['[permissions]\nallow = [\n  "x" # no comma\n]']),
    ]
    others = [("", []), ('default_model = "a/x"', ["[retry]\nmax_attempts = 2"])]
    chosen = [rng.choice(each) for each in (providers, permissions, others)]
    keys, tables = [key for key, _ in chosen if key], [table for _, some in chosen for table in some]
    rng.shuffle(keys)
    rng.shuffle(tables)
    return "\n".join(f"# note {n}\n{part}" for n, part in enumerate(keys + tables)) + rng.choice(["", "\n", " # end"])


def test_edits_mean_the_same_however_the_file_is_laid_out(config):
    rng = random.Random(7)
    for _ in range(150):
        config.path.write_text(text := _random_config(rng))
        expected = tomllib.loads(text)
        name, address = rng.choice(["a", "b.c"]), {"base_url": "http://b.example"}
        config.add_table(("providers", name), address)
        config.add_table(("providers", name, "models", "m.1"), {})
        config.edit(lambda document: document.update(default_model="a/m"))
        config.allow(['shell(echo "a b")'])
        expected.setdefault("providers", {}).setdefault(name, address).setdefault("models", {})["m.1"] = {}
        expected.setdefault("permissions", {}).setdefault("allow", []).append('shell(echo "a b")')
        expected["default_model"] = "a/m"
        after = config.path.read_text()
        assert tomllib.loads(after) == expected, text
        assert all(comment in after for comment in re.findall("#.*", text)), text


def test_the_last_entry_of_a_table_can_be_removed_however_the_file_is_laid_out(config):
    rng = random.Random(8)
    for _ in range(150):
        config.path.write_text(text := _random_config(rng))
        expected = tomllib.loads(text)
        expected.pop("providers", None)
        config.add_table(("mcp", "servers", "only"), {"command": "x"})
        config.edit(lambda document: document["mcp"]["servers"].pop("only"))
        for name in config.read().providers:
            config.edit(lambda document, name=name: document["providers"].pop(name))
        assert (config.read().providers, config.read().mcp.servers) == ({}, {}), text
        assert expected.items() <= tomllib.loads(config.path.read_text()).items(), text


def test_an_edit_whose_empty_table_would_not_be_written_is_refused(config):
    config.path.write_text(text := "[providers.openai]\n")
    with pytest.raises(PillionError, match="cannot safely edit"):
        config.edit(lambda document: document["providers"].update(groq=tomlkit.table(is_super_table=True)))
    assert config.path.read_text() == text


def test_everything_lives_under_pillion_home_when_it_is_set(tmp_path):
    home = tmp_path.resolve()
    folders = Folders.locate({"PILLION_HOME": str(home)})
    assert (folders.config_file, folders.data, folders.private) == (home / "config.toml", home, (home,))
    assert list(home.iterdir()) == []
