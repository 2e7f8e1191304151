"""Real programs and models for tests, installed once into the user's cache folder, which all clones share."""

import platform
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs
import pytest
from filelock import FileLock

from support.world import HOST_ENVIRON

PARTS = Path(HOST_ENVIRON.get("PILLION_TEST_PARTS") or platformdirs.user_cache_path("pillion-test-parts", False))

_HEAVY_PROGRAMS = ("chromium", "tmux")
_NPM_TARGET = f"{sys.platform}-{'arm64' if platform.machine() in ('aarch64', 'arm64') else 'x64'}"
_AGENTS = {  # a platform's package has the whole program, while the main one draws in hundreds of others
    "codex": ("@openai/codex@0.177.3", "@openai/codex-*/vendor/*/bin/codex"),
    "cline": (f"@cline/cli-{_NPM_TARGET}@3.0.76", f"@cline/cli-{_NPM_TARGET}/bin/cline"),
    "opencode": (f"opencode-{_NPM_TARGET}@1.19.5", f"opencode-{_NPM_TARGET}/bin/opencode"),
}
_fast = False


def forgo():
    """From now on, a test that needs a browser, an editor, a model or anything installed for it is skipped."""
    global _fast
    _fast = True


def require_full_run():
    if _fast:
        pytest.skip("needs a real part; `make test` runs it")


def missing(reason):
    if HOST_ENVIRON.get("CI") == "true":
        pytest.fail(f"CI needs every real part: {reason}")
    pytest.skip(reason)


def program(name):
    if name in _HEAVY_PROGRAMS:
        require_full_run()
    return shutil.which(name, path=HOST_ENVIRON["PATH"]) or missing(f"{name} is not installed")


def browser():
    """Chromium's headless shell, where it is installed, has no window of its own to draw, and so is quicker."""
    require_full_run()
    return shutil.which("chromium-headless-shell", path=HOST_ENVIRON["PATH"]) or program("chromium")


def install(*command, **options):
    """Run an installer, with the host's registry settings."""
    require_full_run()
    options.setdefault("env", HOST_ENVIRON)
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if done.returncode:
        missing(f"{Path(command[0]).name} failed: {(done.stderr or done.stdout)[-2000:]}")


def part(name, build):
    """The folder that `build(folder)` fills, the first time only."""
    require_full_run()
    folder = PARTS / name
    PARTS.mkdir(parents=True, exist_ok=True)
    with FileLock(PARTS / f"{name}.lock"):
        if not (folder / ".complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            build(folder)
            (folder / ".complete").touch()
    return folder


def conda(name, *specs):
    def create(folder):
        install(
            program("micromamba"), "create", "-qy", "-p", folder, "--override-channels", "-c", "conda-forge", *specs
        )

    return part(name, create)


def npm(name, *packages):
    """The `node_modules` folder that has these packages."""
    folder = part(name, lambda folder: install(program("npm"), "install", "--prefix", folder, "--no-audit", *packages))
    return folder / "node_modules"


def agent(name):
    """The native program of another coding agent."""
    package, pattern = _AGENTS[name]
    return next(npm(name, "--ignore-scripts", package).glob(pattern))
