"""The real Codex, Cline and OpenCode, each writing a history of its own against a scripted model.

`converse` runs this file again in a network that has only loopback, where it starts the model and then the agent.
"""

import json
import subprocess
import sys
from pathlib import Path

from support import parts
from support.model import Reply, ScriptedModel, call, delta, json_reply, say, sse
from support.world import ROOT, bare_environment

THOUGHT = "The file will know."


def converse(world, name, prompt, answer, *, resume=False):
    """The agent is asked `prompt` in the world's workspace. It thinks, reads `notes.txt`, and says `answer`."""
    program = parts.agent(name)
    isolated = [parts.program("unshare"), "--map-root-user", "--net", "--pid", "--fork", "--kill-child"]
    if subprocess.run([*isolated, "true"], capture_output=True).returncode:
        parts.missing("a network namespace cannot be made")
    inside = ["sh", "-c", '"$0" link set lo up && exec "$@"', parts.program("ip"), sys.executable, "-m", __name__]
    done = subprocess.run(
        [*isolated, *inside, name, str(program), prompt, answer, *["resume"] * resume],
        env=bare_environment(world.home) | {"PYTHONPATH": str(ROOT / "tests")},
        cwd=world.work,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


def _write(name, content):
    path = Path.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def _responses(*items):
    done = ({"type": "response.output_item.done", "output_index": at, "item": each} for at, each in enumerate(items))
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    return Reply([*map(sse, done), sse({"type": "response.completed", "response": {"id": "r", "usage": usage}})])


def _thinking(reply):
    return Reply([delta(reasoning_content=THOUGHT), *reply.chunks])


def _codex(model, prompt, answer, resume):
    _write(
        ".codex/config.toml",
        'model = "m"\nmodel_provider = "mock"\napproval_policy = "never"\nsandbox_mode = "danger-full-access"\n'
        "check_for_update_on_startup = false\nanalytics.enabled = false\nfeedback.enabled = false\n"
        "features.plugins = false\nfeatures.apps = false\n"
        f'[model_providers.mock]\nname = "mock"\nbase_url = "{model.url}"\nwire_api = "responses"\n',
    )
    arguments = json.dumps({"cmd": "cat notes.txt", "login": False})
    model.script(
        _responses(
            {"type": "reasoning", "id": "rs", "summary": [{"type": "summary_text", "text": THOUGHT}]},
            {"type": "function_call", "call_id": "call_1", "name": "exec_command", "arguments": arguments},
        ),
        _responses({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": answer}]}),
    )
    return ["exec", "--skip-git-repo-check", *["resume", "--last"] * resume, prompt], {}


def _cline(model, prompt, answer, resume):
    settings = {"provider": "openai-compatible", "apiKey": "none", "model": "m", "baseUrl": model.url}
    saved = {"settings": settings, "updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual"}
    _write(".cline/data/settings/global-settings.json", {"telemetryOptOut": True, "autoUpdateEnabled": False})
    _write(
        ".cline/data/settings/providers.json",
        {"version": 1, "lastUsedProvider": "openai-compatible", "providers": {"openai-compatible": saved}},
    )
    model.script(_thinking(call("read_files", files=[{"path": str(Path("notes.txt").resolve())}])), say(answer))
    env = {"CLINE_TELEMETRY_DISABLED": "1", "CLINE_NO_AUTO_UPDATE": "1", "CLINE_SESSION_BACKEND_MODE": "local"}
    return ["--auto-approve", "true", "--act", prompt], env


def _opencode(model, prompt, answer, resume):
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": model.url}, "models": {"m": {}}}
    _write(
        ".config/opencode/opencode.json",
        {"model": "mock/m", "enabled_providers": ["mock"], "share": "disabled", "provider": {"mock": provider}},
    )
    model.script(_thinking(call("read", filePath=str(Path("notes.txt").resolve()))), say(answer))
    off = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE", "EXTERNAL_SKILLS")
    env = {"OPENCODE_PURE": "1", "npm_config_offline": "true", **{f"OPENCODE_DISABLE_{each}": "1" for each in off}}
    return ["run", *["--continue"] * resume, *prompt.split()], env


def _side_request(request):
    """An agent asks for titles and the like, with no tools."""
    if request.method != "POST" or request.body.get("tools"):
        return None
    plain = {"choices": [{"message": {"role": "assistant", "content": "A title"}, "finish_reason": "stop"}]}
    return say("A title") if request.body.get("stream") else json_reply(plain)


def main(name, program, prompt, answer, resume=""):
    with ScriptedModel() as model:
        model.route = _side_request
        setup = {"codex": _codex, "cline": _cline, "opencode": _opencode}[name]
        arguments, env = setup(model, prompt, answer, bool(resume))
        env |= bare_environment(Path.home())
        return subprocess.run([program, *arguments], env=env, stdin=subprocess.DEVNULL, timeout=300).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
