"""scripts/dev.py, in a checkout whose programs are stand-ins that note how they were called."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

from support.world import ROOT, eventually

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-ins are shell scripts")

SOURCES = ("pyproject.toml", "server/requirements/dev.txt", "webview/package-lock.json", "extension/package-lock.json")


class Checkout:
    def __init__(self, folder):
        self.folder = folder
        for name in (*SOURCES, "tests/support/prerequisites.py", "scripts/dev.py", "calls", ".venv/bin/activate"):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).touch()
        for name in ("Makefile", "scripts/dev.py"):
            shutil.copy(ROOT / name, folder / name)
        for name in ("python", "uv", "ruff", "mypy", "lint-imports", "pytest", "node"):
            self.add(name)
        self.add("npm", 'mkdir -p "$2/node_modules"')

    def add(self, name, script=""):
        (path := self.folder / ".venv/bin" / name).write_text(f'#!/bin/sh\necho "{name} $*" >> calls\n{script}\n')
        path.chmod(0o755)

    def start(self, *command):
        env = {"PATH": f"{self.folder}/.venv/bin:{os.environ['PATH']}", "PYTHON": sys.executable}
        (self.folder / "calls").write_text("")
        return subprocess.Popen(command, cwd=self.folder, env=env, stdin=subprocess.PIPE, start_new_session=True)

    def run(self, *command):
        with self.start(*command) as process:
            return process.wait(), self.calls()

    def calls(self):
        return (self.folder / "calls").read_text().replace(f"{self.folder}/", "").splitlines()


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path.resolve() / "a checkout")


def test_it_installs_once_and_runs_pytest_after_every_check(checkout):
    code, first = checkout.run(sys.executable, "scripts/dev.py", "test")
    installs = [call for call in first if " install " in call or call.endswith(" ci")]
    assert (code, len(installs), first[-1].split()[0]) == (0, 5, "pytest")
    assert {"npm --prefix webview test", "npm --prefix extension run lint"} < set(first)
    assert {call.split()[2] for call in first if call.startswith("mypy --platform")} == {"linux", "darwin", "win32"}
    assert sorted(checkout.run("make", "test")[1]) == sorted(set(first) - set(installs))

    os.utime(checkout.folder / "webview/package-lock.json", (2**32, 2**32))
    assert checkout.run("make", "install-python", "install-scripts") == (0, ["npm --prefix webview ci"])


def test_a_failed_check_fails_the_run_before_pytest(checkout):
    checkout.add("mypy", "exit 1")
    code, calls = checkout.run("make", "test")
    assert code and not any(call.startswith("pytest") for call in calls)


def test_make_passes_a_target_on(checkout):
    calls = checkout.run("make", "vsix", "TARGET=win32-x64")[1]
    assert calls[-1] == "node extension/scripts/package.mjs .venv/bin win32-x64"


def test_ctrl_c_is_left_to_the_chat(checkout):
    checkout.add("node", "case $1 in *open.mjs) trap '' INT; echo chatting >> calls; read line;; esac; exit 0")
    with checkout.start(sys.executable, "scripts/dev.py", "run") as process:
        eventually(lambda: "chatting" in checkout.calls())
        os.killpg(process.pid, signal.SIGINT)
        process.stdin.close()
        assert process.wait() == 0
