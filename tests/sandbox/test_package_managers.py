"""The real package managers in the sandbox, against a registry that the test serves in a namespace of its own."""

import ensurepip
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from sandbox.namespace import PRIVATE, PUBLIC
from sandbox.registry import GO_MODULE, point_at, publish
from support import parts
from support.model import call
from support.working import git, repository, work
from support.world import HOST_ENVIRON

pytestmark = pytest.mark.slow
UV = Path(sys.executable).with_name("uv")
NPM_PROJECT = {
    ".gitignore": "node_modules\n",
    "package.json": '{"name": "app", "scripts": {"test": "node --test", "start": "node server.js"}}',
    "app.test.js": 'require("assert").equal(require("shout")("a"), "A");',
    "server.js": 'require("http").createServer((_, out) => out.end(require("shout")("served")))'
    '.listen(3000, () => console.log("up"));',
}
PYTHON_PROJECT = {
    ".gitignore": ".venv\n__pycache__\n",
    "requirements.txt": "",
    "test_app.py": "import shout, unittest\nclass T(unittest.TestCase):\n"
    "    def test(self): assert shout.shout('a') == 'A'\n",
    "server.py": "import shout\nfrom wsgiref.simple_server import make_server\n"
    "def app(_, start):\n    start('200 OK', [])\n    return [shout.shout(b'served')]\n"
    "server = make_server('127.0.0.1', 3000, app)\nprint('up')\nserver.serve_forever()\n",
}


@pytest.fixture
def registry(world, namespace):
    """The user's registry, on a public address."""
    namespace.names["packages.test"] = PUBLIC
    site = namespace.site(PUBLIC)
    publish(site, origin := f"http://packages.test:{site.port}")
    point_at(world, origin)
    world.env["PATH"] = os.pathsep.join([str(Path(parts.program("npm")).parent), world.env["PATH"]])
    return site


def with_pip(world):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", world.work / ".venv"], check=True)
    # Python's own pip runs from its wheel, which takes far less time than installing it.
    wheels = sysconfig.get_config_var("WHEEL_PKG_DIR") or Path(ensurepip.__file__).with_name("_bundled")
    (wheel,) = Path(wheels).glob("pip-*.whl")
    world.write(".venv/bin/pip", f'#!/bin/sh\nexec .venv/bin/python {wheel}/pip "$@"\n').chmod(0o755)


@pytest.mark.parametrize("kind", ["npm", "python"])
def test_auto_adds_a_dependency_tests_serves_and_commits_with_two_approvals(world, namespace, registry, kind):
    repository(world, NPM_PROJECT if kind == "npm" else PYTHON_PROJECT)
    add, test, serve = "npm install shout", "npm test", "node server.js"
    if kind == "python":
        with_pip(world)
        add = ".venv/bin/pip install shout && echo shout >>requirements.txt"
        test, serve = ".venv/bin/python -m unittest", ".venv/bin/python server.py"
    started = call("process", action="start", command=serve, wait=60)
    steps = (add, test, started, "curl -sSf localhost:3000", "git add -A && git commit -m 'Add shout'")
    done = work(world, namespace.serve(world), *steps)
    assert (done.failures, len(done.asked)) == ([], 2)
    assert done.calls[3]["output"] == "SERVED" and namespace.get(3000).endswith("SERVED")
    assert git(world, "log", "-1", "--format=%s") == "Add shout\n" and not git(world, "status", "--porcelain")


def cargo(world):
    if found := shutil.which("cargo", path=HOST_ENVIRON["PATH"]):
        world.env["RUSTUP_HOME"] = HOST_ENVIRON.get("RUSTUP_HOME", f"{HOST_ENVIRON['HOME']}/.rustup")
    folder = Path(found).parent if found else parts.conda("rust", "rust") / "bin"
    world.env["PATH"] += f":{folder}"
    world.write("Cargo.toml", '[package]\nname = "app"\nversion = "1.0.0"\n[dependencies]\nshout = "1"\n')
    world.write("src/lib.rs", "")
    return "cargo fetch", "cargo fetch --offline"


def go(world):
    program = parts.conda("go", "go-nocgo") / "bin/go"
    return f"{program} mod download {GO_MODULE}@v1.0.0", f"GOPROXY=off {program} mod download {GO_MODULE}@v1.0.0"


def uv(world):
    world.write("pyproject.toml", '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.8"\n')
    return f"{UV} add -p {sys.executable} shout", f"rm -r .venv; {UV} run -p {sys.executable} --offline python -m shout"


def pnpm(world):
    program = parts.npm("pnpm", "pnpm@10") / ".bin/pnpm"
    world.write("package.json", "{}")
    return f"{program} add shout", f"rm -r node_modules; {program} install --offline && node -e 'require(\"shout\")'"


def npm(world):
    world.write("package.json", "{}")
    return "npm install shout", "npm ci --offline && node -e 'require(\"shout\")'"


@pytest.mark.parametrize("manager", [cargo, go, uv, pnpm, npm])
def test_a_package_manager_uses_the_users_registry_and_a_private_cache_that_lasts(world, namespace, registry, manager):
    online, offline = manager(world)
    before = set(world.home.rglob("*"))
    client = namespace.serve(world)
    done = work(world, client, online)
    assert (done.failures, len(done.asked)) == ([], 1) and registry.fetched
    client.close()
    done = work(world, namespace.serve(world), offline, decision="deny")
    assert (done.failures, done.asked) == ([], [])
    assert all(path.is_relative_to(world.store) for path in set(world.home.rglob("*")) - before)
    assert not (world.work / ".pnpm-store").exists()


def test_pnpm_adds_to_what_the_user_installed_and_leaves_the_users_store_alone(world, namespace, registry):
    online, _ = pnpm(world)
    users = [*namespace.enter, *online.split()[:1]]
    subprocess.run([*users, "add", "mine@npm:shout"], cwd=world.work, env=world.env, check=True)
    store = {path: path.lstat().st_mtime_ns for path in (world.home / ".local/share/pnpm").rglob("*")}
    assert not work(world, namespace.serve(world), online).failures
    assert store and store == {path: path.lstat().st_mtime_ns for path in store}
    subprocess.run([*users, "remove", "shout"], cwd=world.work, env=world.env, check=True)


@pytest.mark.parametrize(("name", "address"), [("localhost", "127.0.0.1"), ("company.test", PRIVATE)])
def test_a_registry_of_the_users_on_a_private_address_takes_one_question(world, namespace, name, address):
    namespace.names[name] = address
    site = namespace.site(address)
    publish(site, origin := f"http://{name}:{site.port}")
    point_at(world, origin)
    client, command = namespace.serve(world), f"{UV} pip install -p {sys.executable} --target lib shout"
    assert work(world, client, f"UV_HTTP_RETRIES=0 {command}", decision="deny").failures and not site.fetched
    done = work(world, client, command)
    assert (done.failures, len(done.asked)) == ([], 1)


def test_registry_tokens_stay_hidden_until_the_user_shows_them(world, namespace, registry):
    world.env["NPM_TOKEN"] = "synthetic-variable"
    client, command = namespace.serve(world), "cat ~/.npmrc ~/.netrc $CARGO_HOME/credentials.toml; env"
    output = work(world, client, command).output
    assert "registry=http://packages.test" in output and "synthetic" not in output
    world.configure(sandbox={"readable": ["~/.npmrc"], "keep_variables": ["NPM_TOKEN"]})
    output = work(world, client, command).output
    assert "synthetic-token" in output and "synthetic-variable" in output
