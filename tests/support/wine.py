"""The Windows build under Wine: conda-forge's Windows Python, the locked Windows wheels, and this checkout's server.

The tests themselves run on Linux, where they see the same files: Wine's drive Z: is the root folder.
"""

import hashlib
import secrets
import shutil
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import PureWindowsPath
from urllib.parse import quote

import psutil

from support import parts
from support.world import ROOT, World

PYTHON_VERSION = "3.12"
LOCK = ROOT / "server/requirements/runtime.txt"
# Wine would offer to download its .NET and its browser, and would open a debugger on a crash.
_WHILE_INSTALLING = {"WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mscoree=;mshtml=;winedbg.exe="}
# PowerShell needs mscoree. It would also start Wine's desktop, which would count as left behind by the command.
_WHILE_RUNNING = {"WINEDEBUG": "-all", "WINEDLLOVERRIDES": "mshtml=;winedbg.exe=;explorer.exe="}
_SILENT = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
_WITH_PIPED_ERRORS = 'exec "$0" "$@" 2> >(cat >&2)'  # in Wine 8, Python does not start if its stderr is a file


def windows_path(path):
    return str(PureWindowsPath("Z:/", *path.parts[1:]))


def vscode_uri(path):
    """As VS Code spells it, with a small drive letter and an escaped colon."""
    return f"file:///z%3A{quote(path.as_posix())}"


def _for_windows(name, *specs):
    return parts.conda(f"windows-{name}", "--platform", "win-64", *specs)


@cache
def python():
    folder = _for_windows("python", f"python={PYTHON_VERSION}")
    (folder / "DLLs/_wmi.pyd").unlink(missing_ok=True)  # it crashes in Wine 8, and Python does without it
    return folder / "python.exe"


def libraries():
    def install(folder):
        platform = ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON_VERSION]
        options = ["--target", folder / "Lib/site-packages", "--require-hashes", "--only-binary", ":all:"]
        parts.install(sys.executable, "-m", "uv", "pip", "install", *platform, *options, "-r", LOCK)

    return parts.part(f"windows-libraries-{hashlib.sha256(LOCK.read_bytes()).hexdigest()[:12]}", install)


@cache
def prefix():
    def create(folder):
        folder.mkdir()
        env = {"HOME": str(folder), "PATH": "/usr/bin:/bin", "WINEPREFIX": str(folder), **_WHILE_INSTALLING}
        for command in ([parts.program("wine"), "winecfg", "-v", "win10"], [parts.program("wineserver"), "--wait"]):
            subprocess.run(command, env=env, check=True, **_SILENT)
        system = folder / "drive_c/windows/system32"
        (system / "WindowsPowerShell/v1.0/powershell.exe").unlink(missing_ok=True)  # a stub, which runs nothing
        if not (library := system / "bcryptprimitives.dll").exists():
            _forward_random_numbers(library)

    return parts.part("windows-prefix", create)


def _forward_random_numbers(library):
    """Wheels that are written in Rust need this library for one function, which Wine 8 has under another name."""
    exports, nothing = library.with_suffix(".def"), library.with_suffix(".o")
    exports.write_text("EXPORTS ProcessPrng=advapi32.SystemFunction036\n")
    parts.install(parts.program("x86_64-w64-mingw32-as"), "/dev/null", "-o", nothing)
    parts.install(parts.program("x86_64-w64-mingw32-ld"), "--dll", "--entry=0", nothing, exports, "-o", library)


class WindowsWorld(World):
    """`shell` is the best one that is installed: bash, powershell or cmd."""

    def __init__(self, folder, shell="cmd"):
        super().__init__(folder)
        self.uri = vscode_uri(self.work)
        self.temp = folder / "temp"
        self.temp.mkdir()
        self.python = ["bash", "-c", _WITH_PIPED_ERRORS, parts.program("wine"), self._virtual_environment()]
        self.env |= {
            **_WHILE_RUNNING,
            "WINEPREFIX": str(prefix()),
            "WINEPATH": ";".join(map(windows_path, [python().parent, *self._install(shell)])),
            "PILLION_HOME": windows_path(self.store),
        }
        # Wine's own services start with its first program, and would hold that one's pipes open.
        subprocess.run([parts.program("wine"), "cmd", "/c", "exit"], env=self.env, check=True, **_SILENT)

    def serve(self, **initialize):
        return super().serve([*self.python, "-m", "pillion"], **initialize)

    def run(self, *arguments, **options):
        return super().run(*arguments, command=[*self.python, "-m", "pillion"], **options)

    def _virtual_environment(self):
        """As the extension makes one. Returns its python.exe."""
        venv = self.folder / "venv"
        for name in ("Scripts", "Lib/site-packages"):
            (venv / name).mkdir(parents=True)
        (venv / "pyvenv.cfg").write_text(f"home = {windows_path(python().parent)}\n", encoding="utf-8")
        folders = [windows_path(each) for each in (libraries() / "Lib/site-packages", ROOT / "server")]
        lines = [f"import site; site.addsitedir({each!a})" for each in folders]
        lines.append(f"import os; os.environ['TEMP'] = {windows_path(self.temp)!a}")  # Wine resets the one it is given
        (venv / "Lib/site-packages/test.pth").write_text("\n".join(lines))
        return shutil.copy(python().parent / "Lib/venv/scripts/nt/python.exe", venv / "Scripts")

    def _install(self, shell):
        """Returns the folders to put on PATH."""
        if shell == "powershell":
            return [_for_windows("powershell", "powershell=7.5") / "powershell"]
        if shell == "cmd":
            return []
        # Git Bash is MSYS2's bash in this layout. There is no git to go with it.
        git = self.folder / "Git"
        (git / "cmd").mkdir(parents=True)
        (git / "cmd/git.bat").write_text("@exit /b 1")
        (git / "bin").symlink_to(_for_windows("bash", "m2-bash") / "Library/usr/bin")
        return [git / "cmd"]


class ProcessTree:
    """Three Pythons: one waits, its child has no environment, and the third has lost its parent too."""

    def __init__(self, world):
        self._mark = secrets.token_hex(8)
        self.command = "python tree.py"
        world.write(
            "tree.py",
            f"""
import subprocess, sys
sleep = [sys.executable, "-S", "-c", "import time; time.sleep(90)", "{self._mark}"]
bare = dict(env={{"SYSTEMROOT": "C:/windows"}}, stdin=-3, stdout=-3, stderr=-3)
subprocess.Popen(sleep, **bare)
if "parent" not in sys.argv:
    subprocess.run([sys.executable, __file__, "parent"], **bare)
    subprocess.run(sleep)
""",
        )

    def count(self):
        found = 0
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                found += self._mark in process.cmdline()
        return found
