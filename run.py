"""`python run.py` opens the lessons, and `python run.py test` runs the tests.

The first run installs what is needed into .venv, and later runs reuse it.
"""

import os
import platform
import re
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

# The versions of Python 3 for which every package comes ready-made. tools/wheels.py checks them.
PYTHONS = range(11, 16)
FEWER_PYTHONS = {
    "darwin-x86_64": ("an Intel Mac", range(11, 14)),
    "win-arm64": ("Windows on Arm", range(12, 15)),
}
DOWNLOADS = "https://www.python.org/downloads/"


def why_it_failed(errors: str, machine: str, minor: int) -> str:
    """The cause of a failed install, from pip's `errors`, on `machine` with Python 3.`minor`."""
    name, pythons = FEWER_PYTHONS.get(machine, ("this computer", PYTHONS))
    if machine == "win32":
        return f"This Python is 32-bit, and numba needs a 64-bit one: {DOWNLOADS}"
    if "No space left" in errors:
        return "The disk is full. Free about 1.5 GB, and run this again."
    if minor not in pythons:
        return (
            f"On {name}, numba or another package has no ready-made version for Python 3.{minor}. "
            f"Install Python 3.{pythons[0]} to 3.{pythons[-1]} ({DOWNLOADS}), and run this with it."
        )
    if re.search("ConnectionError|ConnectTimeout|ReadTimeout|ProxyError|SSLError", errors):
        return "pip could not reach the package index. Check the network, and run this again."
    if re.search("No matching distribution|ResolutionImpossible", errors):
        return (
            f"The package named above has no ready-made version for Python 3.{minor} on {machine}. "
            "Update the operating system, or use conda or Colab: see docs/installing.md."
        )
    return "pip's message above gives the cause."


def install(root: Path, python: Path, extras: str) -> None:
    print("Installing into .venv. This takes a few minutes, once.", flush=True)
    minor, settings = sys.version_info.minor, root / ".venv" / "pyvenv.cfg"
    other_python = settings.exists() and f"= 3.{minor}.".encode() not in settings.read_bytes()
    venv.create(root / ".venv", clear=other_python, with_pip=True, symlinks=os.name != "nt")
    # A build from source would need a compiler, and would fail slowly and obscurely without one.
    command = [python, "-m", "pip", "install", "-q", "--only-binary=:all:", "-e", f".[{extras}]"]
    pip = subprocess.run(command, cwd=root, stderr=subprocess.PIPE, text=True, errors="replace")
    if pip.returncode:
        # A Mac's Python may be built for both kinds of processor, so ask which one is running.
        on_mac = sys.platform == "darwin"
        machine = f"darwin-{platform.machine()}" if on_mac else sysconfig.get_platform()
        sys.exit(f"{pip.stderr}\nThe install failed. {why_it_failed(pip.stderr, machine, minor)}")


def main() -> None:
    if sys.version_info < (3, PYTHONS[0]):
        sys.exit(f"The course needs Python 3.{PYTHONS[0]} or later: {DOWNLOADS}")
    root = Path(__file__).resolve().parent
    python = root / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    testing = sys.argv[1:2] == ["test"]
    extras = "lab,test" if testing else "lab"

    # The stamp is written last, so an install that was cut short is taken up again.
    stamp = root / ".venv" / f"installed-{extras}"
    wanted = os.fsencode(root) + (root / "pyproject.toml").read_bytes()
    if not (python.exists() and stamp.exists() and stamp.read_bytes() == wanted):
        install(root, python, extras)
        stamp.write_bytes(wanted)

    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is for the program below to answer
    # A notebook's cells must all go to the same process.
    pytest = ["pytest", "--numprocesses=logical", "--maxprocesses=4", "--dist=loadfile"]
    command = [*pytest, *sys.argv[2:]] if testing else ["segtools", *sys.argv[1:]]
    sys.exit(subprocess.call([python, "-m", *command], cwd=root))


if __name__ == "__main__":
    main()
