"""Real VS Code (code-server) in Chromium, on a World's home and workspace.

with VSCode(world) as code:              # the packaged extension, which sets up its own environment
with VSCode(world, server=CHECKOUT):     # quicker: the same extension on this checkout's server
    chat = code.chat()
    send(chat, "Hello")
    code.screenshot("sidebar.png")
"""

import hashlib
import json
import os
import re
import secrets
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import psutil
import tomlkit
from playwright.sync_api import Error as BrowserError
from playwright.sync_api import expect, sync_playwright

from support import parts
from support.client import PATIENCE
from support.model import say
from support.world import PILLION, ROOT, eventually

CHECKOUT = [*PILLION, "serve"]
THEMES = {"dark": ".vs-dark", "light": ".vs", "high-contrast": ".hc-black", "high-contrast-light": ".hc-light"}
QUIET = {
    "chat.disableAIFeatures": True,
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",  # on by default in a browser only
    "git.enabled": False,
    "json.schemaDownload.enable": False,
    "remote.autoForwardPorts": False,
    "remote.autoForwardPortsSource": "output",  # or every process's open files are listed again and again
    "security.workspace.trust.enabled": False,
    "telemetry.telemetryLevel": "off",
    "window.autoDetectColorScheme": True,
    "workbench.editor.useModal": "off",
    "workbench.enableExperiments": False,
    "workbench.hover.delay": 3_600_000,  # a tooltip under the resting pointer would cover what a test clicks next
    "workbench.preferredDarkColorTheme": "Dark Modern",
    "workbench.preferredLightColorTheme": "Light Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}


def packaged_vsix():
    parts.require_full_run()
    built = list((ROOT / "dist").glob("*.vsix"))
    return max(built, key=os.path.getmtime) if built else parts.missing("there is no VSIX: run `make vsix`")


def code_server():
    """The command, without conda's wrapper script, which splits arguments at spaces."""
    prefix = parts.conda("code-server", "code-server")
    return [str(prefix / "bin/node"), str(prefix / "share/code-server/out/node/entry.js")]


def offline_index(home):
    """Point uv, through the user's own uv.toml, at the locked wheels on disk."""
    lock = ROOT / "server/requirements/runtime.txt"

    def download(folder):
        pip = sys.executable, "-m", "pip", "download", "--no-deps", "-d", folder
        parts.install(*pip, "-r", lock)
        # uv may choose the system's Python, for which the lock can have another version.
        for pinned in re.findall(r"^(\S+) ; python_full_version < ", lock.read_text(), re.M):
            parts.install(*pip, pinned)

    wheels = parts.part(f"locked-wheels-{hashlib.sha256(lock.read_bytes()).hexdigest()[:12]}", download)
    config = home / ".config/uv/uv.toml"
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text(tomlkit.dumps({"no-index": True, "find-links": [str(wheels)], "python-downloads": "never"}))
    return config


def composer(chat):
    return chat.get_by_label("Message", exact=True)


def button(chat, name):
    return chat.get_by_role("button", name=name, exact=isinstance(name, str) or None)


def shown(chat, text):
    expect(chat.get_by_text(text).filter(visible=True).first).to_be_visible()


def choose(chat, menu, entry):
    button(chat, menu).last.click()
    chat.get_by_role("menuitem", name=entry, exact=True).click()


def serious_faults(chat):
    """What axe finds in the view, and anything that is too wide for it."""
    body = chat.locator("body")
    if not body.evaluate("() => 'axe' in window"):
        body.evaluate(f"() => {{ {(ROOT / 'webview/node_modules/axe-core/axe.min.js').read_text()} }}")
    found = body.evaluate(
        "async () => (await axe.run(document, { iframes: false, resultTypes: ['violations'] })).violations"
    )
    faults = [
        f"{each['id']}: {node['html'][:150]} {node['failureSummary'][:250]}"
        for each in found
        for node in each["nodes"]
        if each["impact"] in ("serious", "critical")
    ]
    wide = "all => all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.className)"
    return faults + [f"too wide: {name}" for name in chat.locator(".screen-body, .toolbar, .tray").evaluate_all(wide)]


def send(chat, text):
    composer(chat).fill(text)
    composer(chat).press("Enter")


def ask(chat, model, text, *replies):
    model.script(*replies[:-1], say(replies[-1]))
    send(chat, text)
    shown(chat, replies[-1])
    expect(button(chat, "Stop")).to_have_count(0)


def last_message(model):
    return "\n".join(str(each["content"]) for each in model.requests[-1].messages if each["role"] == "user")


def select(code, name, first, lines):
    editor = code.open_file(name)
    editor.get_by_text(f"line {first}", exact=True).click()
    for key in ["Home", *["Shift+ArrowDown"] * lines]:
        code.page.keyboard.press(key)
    return editor


def settings(code, page):
    code.command("Pillion: Settings")
    button(code.view(), re.compile(f"^{page}")).click()


def fill(chat, label, text):
    chat.get_by_label(label, exact=True).fill(text)
    chat.get_by_label(label, exact=True).press("Enter")


class VSCode:
    def __init__(self, world, *, server=None, settings=None, vsix=None, size=(1280, 800)):
        self.world = world
        self.data = world.home / ".local/share/code-server"
        self.errors = []
        """What pages wrote to the console as errors, CSP violations included."""
        self._vsix = vsix
        self._size = size
        self._settings = {**QUIET, **({"pillion.server.command": server} if server else {}), **(settings or {})}
        self._python = Path(sys.base_prefix) / "bin"
        self._stack = ExitStack()

    def __enter__(self):
        with self._stack:
            (self.data / "User").mkdir(parents=True, exist_ok=True)
            (self.data / "User/settings.json").write_text(json.dumps(self._settings))
            if "pillion.server.command" not in self._settings:
                offline_index(self.world.home)
            install = [*code_server(), "--install-extension", str(self._vsix or packaged_vsix())]
            done = subprocess.run(install, env=self._environment(), capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr
            self._open(*self._serve())
            self._stack = self._stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def configure(self, settings):
        """In the editor, since code-server does not watch the file."""
        if settings.items() <= self._settings.items():
            return
        self._settings |= settings
        self._write_settings("Preferences: Open User Settings (JSON)", self._settings)

    def use_server(self, command):
        """A running remote window takes a machine's setting from the remote settings alone."""
        title = f"Preferences: Open Remote Settings (JSON) ({urlsplit(self.page.url).netloc})"
        self._write_settings(title, {"pillion.server.command": command})

    def _write_settings(self, opener, settings):
        self.command(opener)
        lines = self.page.locator('.monaco-editor[data-uri$="/settings.json"] .view-lines')
        lines.click()
        self.page.evaluate("text => navigator.clipboard.writeText(text)", json.dumps(settings))
        for key in ("Control+a", "Control+v"):
            self.page.keyboard.press(key)
        self.page.locator(".tab.active.dirty").wait_for()
        self.page.keyboard.press("Control+s")
        self.page.locator(".tab.active.dirty").wait_for(state="detached")
        self.command("View: Close Editor")

    def command(self, title):
        self._pick(f">{title}", title)

    def open_file(self, name):
        """Returns the editor's lines."""
        self._pick(name, Path(name).name)
        lines = self.page.locator(f'.monaco-editor[data-uri$="/{name}"] .view-lines')
        lines.wait_for()
        return lines

    def chat(self):
        """Focus the sidebar, and return its page."""
        self.command("Pillion: Focus Chat")
        return self.view()

    def view(self):
        """The sidebar's page, whatever chats are open in editor tabs."""
        outer = self.page.frame_locator('iframe.webview[src*="pillion"][src*="purpose=webviewView"]')
        view = outer.frame_locator("#active-frame")
        view.locator("#root > *").first.wait_for()
        return view

    def board(self):
        """Open the task board, and return its page. No chat may be open in an editor tab."""
        self.command("Pillion: Open Task Board")
        outer = self.page.frame_locator('iframe.webview[src*="pillion"]:not([src*="purpose=webviewView"])')
        view = outer.frame_locator("#active-frame")
        self.page.mouse.move(0, 0)  # or the new tab's tooltip covers the board's buttons
        view.locator("main.board").wait_for()
        return view

    def reload(self):
        with self.page.expect_event("load"):
            self.command("Developer: Reload Window")
        self._loaded()

    def theme(self, name):
        scheme, forced = "light" if "light" in name else "dark", "active" if "contrast" in name else "none"
        self.page.emulate_media(color_scheme=scheme, forced_colors=forced)
        self.page.locator(f".monaco-workbench{THEMES[name]}").wait_for()
        self.view().locator(f"body.vscode-{name}").wait_for()

    @contextmanager
    def in_chinese(self):
        chat = self.view()
        settings(self, "General")
        chat.get_by_label("Language").select_option("zh-cn")
        button(chat, "返回").click()
        button(chat, "返回").click()
        try:
            yield
        finally:
            self.command("Pillion: 设置")
            button(chat, re.compile("^常规")).click()
            chat.get_by_label("语言").select_option("en")
            shown(chat, "Send a message with")

    def sidebar_width(self, pixels):
        box = self.page.locator(".part.sidebar").bounding_box()
        self.page.mouse.move(box["x"] + box["width"], 15 + box["y"])
        self.page.mouse.down()
        self.page.mouse.move(box["x"] + pixels, 15 + box["y"], steps=3)
        self.page.mouse.up()

    def answer_prompt(self, text, suggested=""):
        """In VS Code's input box, or its dialog for a path, once that ends with what is `suggested`."""
        box = self.page.locator(".quick-input-widget .quick-input-box input")
        expect(box).to_have_value(re.compile(f"^(?!>).*{suggested}$"))
        box.fill(text)
        box.press("Enter")

    def screenshot(self, path, *, window=False):
        (self.page if window else self.page.locator(".part.sidebar")).screenshot(path=path)

    def servers(self):
        """The Pillion servers that this VS Code runs."""
        found = []
        for process in psutil.Process(self._process.pid).children(recursive=True):
            with suppress(psutil.Error):
                if process.cmdline()[-2:] == ["pillion", "serve"]:
                    found.append(process)
        return found

    def log(self):
        """The Pillion output channel, of every window so far."""
        return "".join(path.read_text() for path in sorted(self.data.glob("logs/*/*/pillion.pillion/*.log")))

    def until(self, condition):
        """Like `eventually`, but the browser's events go on arriving."""
        return eventually(lambda: self.page.wait_for_timeout(20) or condition())

    def _environment(self):
        path = os.pathsep.join([self.world.env["PATH"], str(self._python)])
        return {**self.world.env, "PATH": path, "SHELL": "/bin/sh", "EXTENSIONS_GALLERY": "{}"}

    def _serve(self):
        password = secrets.token_hex()
        output = self.world.folder / "code-server.log"
        flags = ["--bind-addr=127.0.0.1:0", "--disable-telemetry", "--disable-update-check", "--disable-proxy"]
        self._process = subprocess.Popen(
            [*code_server(), *flags],
            # Given the password itself, code-server would run Argon2 for every request.
            env={**self._environment(), "HASHED_PASSWORD": hashlib.sha256(password.encode()).hexdigest()},
            stdin=subprocess.DEVNULL,
            stdout=self._stack.enter_context(output.open("wb")),
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        self._stack.callback(self._end)
        return eventually(lambda: re.search(r"listening on (http://[\d.:]+)", output.read_text()))[1], password

    def _end(self):
        servers = self.servers()
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        psutil.wait_procs(servers, 5)

    def _open(self, origin, password):
        expect.set_options(timeout=PATIENCE * 1000)
        browser = self._stack.enter_context(sync_playwright()).chromium.launch(
            executable_path=parts.browser(),
            env=self.world.env,
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-gpu"],
        )
        self._stack.callback(browser.close)
        self.page = browser.new_page(
            viewport=dict(zip(("width", "height"), self._size, strict=True)),
            color_scheme="dark",
            extra_http_headers={"Accept-Encoding": "identity"},  # compressing for the loopback only costs time
            permissions=["clipboard-read", "clipboard-write"],
        )
        self.page.set_default_timeout(PATIENCE * 1000)
        self.page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        self.page.request.post(f"{origin}/login", form={"password": password}, max_redirects=0)
        self.page.goto(f"{origin}/?{urlencode({'folder': self.world.work})}")
        self._loaded()

    def _loaded(self):
        # Until the second mark, VS Code has not said that the workspace is trusted, so most commands are off.
        marks = ["code/didLoadExtensions", "code/didCreateWorkbenchContributions/3"]
        reached = "marks => marks.every((name) => performance.getEntriesByName(name).length)"
        self.until(lambda: self.page.evaluate(reached, marks))

    def _pick(self, query, label):
        widget = self.page.locator(".quick-input-widget")
        row = widget.locator(".label-name").filter(has_text=re.compile(f"^{re.escape(label)}$")).first
        deadline = time.monotonic() + PATIENCE
        # A webview that finishes loading takes the focus, which closes the picker.
        while time.monotonic() < deadline:
            with suppress(BrowserError):
                self.page.keyboard.press("F1")
                widget.locator(".quick-input-box input").fill(query, timeout=3000)
                row.click(timeout=5000)
                return
        raise AssertionError(f"VS Code never offered {label!r}")
