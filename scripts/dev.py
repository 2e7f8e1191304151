"""Builds, runs and tests Pillion with nothing but Python and Node: `python scripts/dev.py run`, or `test`.

The Makefile's targets of the same names call this, so a system without make takes the same steps.
"""

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BIN = ROOT / ".venv" / ("Scripts" if sys.platform == "win32" else "bin")
LOCK = "server/requirements/dev.txt"
PACKAGES = ("webview", "extension")
AT_ONCE = 3  # this keeps two cores busy, since installs and tests often wait
TESTS_FAILED = 1  # pytest's exit code when all ran and some failed
MOST_SECOND_TRIES = 3

_installing: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


class Failed(SystemExit):
    def __init__(self, exit_code: int, line: str) -> None:
        super().__init__(f"This failed, with exit code {exit_code}: {line}")
        self.exit_code = exit_code


def run() -> None:
    vsix()
    call("node", "extension/scripts/open.mjs", BIN / "pillion")


def test() -> None:
    # Containers often set this. uv compiles nothing, so every process would compile its imports anew.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    call(sys.executable, "-I", "tests/support/prerequisites.py")
    side_by_side(lint_python, test_scripts, lint_scripts, vsix)  # the longest first
    pytest = (BIN / "pytest", "--cache-clear")
    try:
        call(*pytest, "--numprocesses", str(AT_ONCE), "--dist", "loadgroup")
    except Failed as failure:
        if failure.exit_code != TESTS_FAILED or not (again := failed_in_vs_code_alone()):
            raise
        print("Only tests in real VS Code failed. They run once more, by themselves.", flush=True)
        call(*pytest, *again)


def failed_in_vs_code_alone() -> list[str]:
    """VS Code redraws and takes the focus when it likes, so a few of its tests get a second try. No other test does."""
    names = json.loads((ROOT / ".pytest_cache/v/cache/lastfailed").read_text("utf-8"))
    failed = [re.sub(r"@[\w-]+$", "", name) for name in names]  # xdist adds the group
    return failed if len(failed) <= MOST_SECOND_TRIES and all(name.startswith("tests/e2e/") for name in failed) else []


def test_scripts() -> None:
    install_scripts()
    install_python()  # the extension's tests use its uv
    for package in PACKAGES:
        call("npm", "--prefix", package, "test")


def lint_python() -> None:
    install_python()
    call(BIN / "ruff", "check", ".")
    call(BIN / "ruff", "format", "--check", ".")
    call(BIN / "lint-imports")
    side_by_side(*(partial(check_types, platform) for platform in ("linux", "darwin", "win32")))


def check_types(platform: str) -> None:
    # In a shared cache, each platform would throw away what the last one found.
    call(BIN / "mypy", "--platform", platform, "--cache-dir", f".mypy_cache/{platform}")


def lint_scripts() -> None:
    install_scripts()
    for package in PACKAGES:
        call("npm", "--prefix", package, "run", "lint")


def vsix(*target: str) -> None:
    install_python()
    install_scripts()
    call("npm", "--prefix", "webview", "run", "build")
    call("node", "extension/scripts/package.mjs", BIN, *target)


def install_python() -> None:
    def install() -> None:
        if not BIN.is_dir():
            call(sys.executable, "-m", "venv", ".venv")
        # pip gets only uv, which installs the rest in a tenth of pip's time.
        locked = re.split(r"^(?=\w)", (ROOT / LOCK).read_text("utf-8"), flags=re.MULTILINE)
        (ROOT / ".venv/uv.txt").write_text("".join(each for each in locked if each.startswith("uv==")), "utf-8")
        call(BIN / "python", "-m", "pip", "install", "--quiet", "--require-hashes", "-r", ".venv/uv.txt")
        uv_install = partial(call, BIN / "uv", "pip", "install", "--quiet", "--python", ".venv")
        uv_install("--require-hashes", "-r", LOCK)
        uv_install("--no-deps", "--editable", ".")

    refresh(".venv", ["pyproject.toml", LOCK], install)


def install_scripts() -> None:
    for package in PACKAGES:
        install = partial(call, "npm", "--prefix", package, "ci")
        refresh(f"{package}/node_modules", [f"{package}/package-lock.json"], install)


def refresh(folder: str, sources: Sequence[str], install: Callable[[], None]) -> None:
    """Installs into the folder, unless that was done since the sources last changed."""
    stamp = ROOT / folder / ".installed"
    with _installing[folder]:
        if not stamp.exists() or any((ROOT / each).stat().st_mtime > stamp.stat().st_mtime for each in sources):
            install()
            stamp.touch()


def side_by_side(*steps: Callable[[], None]) -> None:
    """After a failure, the steps that have begun are finished."""
    pool = ThreadPoolExecutor(AT_ONCE)
    try:
        for ended in as_completed(map(pool.submit, steps)):
            ended.result()
    finally:
        pool.shutdown(cancel_futures=True)


def call(program: str | Path, *arguments: str | Path) -> None:
    line = " ".join(map(str, [program, *arguments]))
    print(line, flush=True)
    # Windows adds .exe to a path by itself, but does not find npm.cmd by the name npm.
    if (found := shutil.which(program) if isinstance(program, str) else program) is None:
        sys.exit(f"{program} is not in PATH. Install Node 20 or newer.")
    if code := subprocess.run([found, *arguments], cwd=ROOT).returncode:
        raise Failed(code, line)


def main() -> None:
    steps = [run, test, vsix, test_scripts, lint_python, lint_scripts, install_python, install_scripts]
    by_name = {step.__name__.replace("_", "-"): step for step in steps}
    parser = argparse.ArgumentParser(description="Builds, runs and tests Pillion.")
    parser.add_argument("step", choices=by_name)
    parser.add_argument("target", nargs="?", help="for vsix: another platform, such as darwin-arm64")
    given = parser.parse_args()
    if given.target and given.step != "vsix":
        parser.error("only vsix takes a target")
    # Ctrl+C reaches the running program too. A chat outlives it, and any other program fails and so ends this one.
    signal.signal(signal.SIGINT, lambda *_: None)
    by_name[given.step](*filter(None, [given.target]))


if __name__ == "__main__":
    main()
