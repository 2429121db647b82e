"""Run a student's kernel under bubblewrap, with no network and none of the instructor's files."""

import os
import shutil
import site
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import segtools
from segtools.cutout.features import MODEL
from segtools.samples import bundled_folder
from segtools.teaching.handouts import package_files

_SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives", "/etc/fonts")
# This runs inside before any student's code does, and raises unless the walls are there.
PROBE = """\
import os, resource, segtools.samples
if os.path.exists({secret!r}) or segtools.samples.bundled_folder("notebooks").exists():
    raise SystemExit("The course or the solutions can be read from inside.")
if resource.getrlimit(resource.RLIMIT_DATA)[1] < 0:
    raise SystemExit("The memory is not limited.")
"""
_UNCONFINED = (
    "Nothing was run. With --no-sandbox, students' code can read and change all that you can, "
    "the secret and the gradebook included, use the network, and take all memory."
)


def confined(course: Path, scratch: Path, gigabytes: float, variables: dict[str, str]) -> list[str]:
    """The command of a Python that sees its libraries, and can write only in `scratch`.

    In place of the package it sees a copy of what a handout holds, and of what is compiled so far.
    """
    package = Path(segtools.__file__).parent
    for name, path in package_files(caches=True).items():
        (scratch / "package" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, scratch / "package" / name)
    (scratch / "tmp").mkdir()
    libraries = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    readable = (*_SYSTEM, sys.base_prefix, sys.prefix, *libraries, str(_model_folder()))
    mounts = {Path(path): ["--ro-bind-try", path] for path in readable}
    # The course, or a clone with its solutions, may lie within those folders.
    hidden = {course, bundled_folder("notebooks").parent} - {package}
    mounts |= {path: ["--tmpfs"] for path in hidden}
    mounts |= {Path(path): ["--bind", str(scratch / "tmp")] for path in ("/tmp", "/dev/shm")}
    mounts |= {package: ["--bind", str(scratch / "package")], scratch: ["--bind", str(scratch)]}

    limit = int(gigabytes * 2**30)
    command = ["prlimit", f"--data={limit}", f"--fsize={limit}", "--core=0", "bwrap"]
    command += ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    command += ["--proc", "/proc", "--dev", "/dev", "--chdir", "/tmp", "--clearenv"]
    for path in sorted(mounts):  # a folder comes before what lies in it
        command += [*mounts[path], str(path)]
    for folder in (*hidden, "/dev", "/"):  # or files there would take memory without limit
        command += ["--remount-ro", str(folder)]
    variables = variables | {
        "HOME": "/tmp",
        "PYTHONPATH": os.pathsep.join([str(package.parent), *libraries]),
        "HF_HUB_CACHE": str(_model_folder().parent),
        "OMP_NUM_THREADS": "2",  # each thread's buffers count against the limit
        "JPY_PARENT_PID": "1",  # a kernel that knows of no parent prints advice for a terminal
    }
    for name, value in variables.items():
        command += ["--setenv", name, value]
    return [*command, sys.executable]


def _model_folder() -> Path:
    """Lesson 12's model, alone of all that Hugging Face's library keeps."""
    home = os.environ.get("HF_HOME", Path.home() / ".cache" / "huggingface")
    cache = Path(os.environ.get("HF_HUB_CACHE", Path(home, "hub")))
    return cache / f"models--{MODEL.replace('/', '--')}"


def check_sandbox(course: Path, gigabytes: float) -> None:
    """Fail before grading, or every student would fail in turn."""
    if not (shutil.which("bwrap") and shutil.which("prlimit")):
        raise ValueError(f"The sandbox needs Linux, and its bubblewrap package. {_UNCONFINED}")
    probe = PROBE.format(secret=str(course / "secret.txt")) + "import ipykernel"
    with TemporaryDirectory() as scratch:
        command = [*confined(course, Path(scratch), gigabytes, {}), "-c", probe]
        trial = subprocess.run(command, capture_output=True, text=True)
    if trial.returncode:
        raise ValueError(f"The sandbox does not work here: {trial.stderr.strip()}\n{_UNCONFINED}")
