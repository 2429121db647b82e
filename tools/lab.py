"""Real JupyterLab under headless Chromium, for the browser tests, benchmarks and screenshots."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import nbformat
from playwright.sync_api import Browser, Playwright, sync_playwright

from tools.pages import NotebookPage

_BROWSER_NAMES = ("chromium", "chromium-browser", "google-chrome")
_QUIET_BROWSER = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
]
_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "extensionmanager-extension/plugin": {"enabled": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
}


def find_browser() -> str | None:
    """The browser named by SEGTOOLS_BROWSER, or else a Chromium on the PATH."""
    found = filter(None, map(shutil.which, _BROWSER_NAMES))
    return os.environ.get("SEGTOOLS_BROWSER") or next(found, None)


def launch_browser(driver: Playwright, *flags: str) -> Browser:
    """Headless Chromium, which reaches for no other host."""
    return driver.chromium.launch(executable_path=find_browser(), args=[*_QUIET_BROWSER, *flags])


@dataclass(frozen=True)
class Server:
    """A running JupyterLab, whose notebooks are in `folder`."""

    folder: Path
    address: str
    token: str

    def add(self, notebook: Path | Sequence[str]) -> str:
        """Copy a notebook, or make one of the given code cells, in a new folder. Name it."""
        name = secrets.token_hex(4)
        if isinstance(notebook, Path):
            name = f"{name}/{notebook.name}"
            document = nbformat.read(notebook, 4)
        else:
            name = f"{name}/test.ipynb"
            kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
            cells = [nbformat.v4.new_code_cell(cell) for cell in notebook]
            document = nbformat.v4.new_notebook(cells=cells, metadata=kernel)
        (self.folder / name).parent.mkdir()
        nbformat.write(document, self.folder / name)
        return name

    def url(self, name: str) -> str:
        return f"{self.address}/lab/workspaces/{Path(name).parent}/tree/{name}?token={self.token}"


class Lab:
    """A running server with a browser beside it."""

    def __init__(self, server: Server, browser: Browser) -> None:
        self.folder, self._server, self._browser = server.folder, server, browser

    def open(
        self, notebook: Path | Sequence[str], **options: object
    ) -> AbstractContextManager[NotebookPage]:
        """Open a copy of a notebook, or one made of the given code cells, on a laptop's screen.

        `options` go to Playwright's `new_context`.
        """
        return self.reopen(self._server.add(notebook), **options)

    @contextmanager
    def reopen(self, name: str, **options: object) -> Iterator[NotebookPage]:
        """Open a notebook that is in `folder` already, by its `name`."""
        options = {"viewport": {"width": 1366, "height": 768}, **options}
        with self._browser.new_context(**options) as context:
            page = context.new_page()
            page.set_default_timeout(90_000)
            page.goto(self._server.url(name))
            opened = NotebookPage(page, name)
            try:
                opened.wait_until_ready()
                yield opened
            finally:
                opened.shut_down()


@contextmanager
def running_lab(
    driver: Playwright | None = None, *, home: Path | None = None, **environment: str
) -> Iterator[Lab]:
    """`running_server` with Chromium. A process can have one Playwright `driver`, so share it."""
    with ExitStack() as stack:
        server = stack.enter_context(running_server(home, **environment))
        driver = driver or stack.enter_context(sync_playwright())
        yield Lab(server, stack.enter_context(launch_browser(driver)))


@contextmanager
def running_server(home: Path | None = None, **environment: str) -> Iterator[Server]:
    """Start JupyterLab on loopback, with settings of its own and kernels of this Python.

    A second server with the same `home` finds the first one's files.
    """
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        home = home or Path(scratch)
        (home / "work").mkdir(exist_ok=True)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        token = secrets.token_hex(16)
        command = [
            sys.executable,
            *("-m", "jupyterlab", "--no-browser", "--allow-root"),
            "--LabApp.expose_app_in_browser=True",
            *("--ip=127.0.0.1", f"--port={port}", f"--ServerApp.root_dir={home / 'work'}"),
        ]
        variables = os.environ | _configure(home) | {"JUPYTER_TOKEN": token} | environment
        log = stack.enter_context((home / "server.log").open("wb"))
        server = stack.enter_context(
            subprocess.Popen(command, env=variables, stdout=log, stderr=log)
        )
        stack.callback(server.terminate)
        address = f"http://127.0.0.1:{port}"
        _wait_for(address, server, home / "server.log")
        yield Server(home / "work", address, token)


def _configure(home: Path) -> dict[str, str]:
    argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    files = {f"settings/@jupyterlab/{k}.jupyterlab-settings": v for k, v in _SETTINGS.items()}
    kernel = {"argv": argv, "display_name": "Python 3", "language": "python"}
    for name, content in {**files, "data/kernels/python3/kernel.json": kernel}.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(json.dumps(content))
    return {
        "IPYTHONDIR": str(home / "ipython"),
        "JUPYTER_CONFIG_DIR": str(home / "config"),
        "JUPYTER_DATA_DIR": str(home / "data"),
        "JUPYTER_PATH": str(home / "data"),
        "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
    }


def _wait_for(address: str, server: subprocess.Popen[bytes], log: Path) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(600):
        if server.poll() is not None:
            break
        try:
            return direct.open(f"{address}/api", timeout=5).close()
        except OSError:
            time.sleep(0.2)
    raise RuntimeError(f"JupyterLab did not start:\n{log.read_text()}")
