"""`python run.py` opens the lessons, and `python run.py test` runs the tests.

The first run installs what is needed into .venv, and later runs reuse it.
"""

import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("The course needs Python 3.11 or later: https://www.python.org/downloads/")

root = Path(__file__).resolve().parent
python = root / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
testing = sys.argv[1:2] == ["test"]
extras = "lab,test" if testing else "lab"

# The stamp is written last, so an install that was cut short is taken up again.
stamp = root / ".venv" / f"installed-{extras}"
wanted = os.fsencode(root) + (root / "pyproject.toml").read_bytes()
if not (python.exists() and stamp.exists() and stamp.read_bytes() == wanted):
    print("Installing into .venv. This takes a few minutes, once.", flush=True)
    venv.create(root / ".venv", with_pip=True, symlinks=os.name != "nt")
    if subprocess.call([python, "-m", "pip", "install", "-q", "-e", f".[{extras}]"], cwd=root):
        sys.exit("The install failed. Check the network connection, and run this again.")
    stamp.write_bytes(wanted)

signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is for the program below to answer
command = ["pytest", *sys.argv[2:]] if testing else ["segtools", *sys.argv[1:]]
sys.exit(subprocess.call([python, "-m", *command], cwd=root))
