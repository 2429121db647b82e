"""Run a student's kernel under bubblewrap, with no network and none of the instructor's files."""

import subprocess
import sys
from pathlib import Path

from jupyter_client.manager import KernelManager

import segtools
from segtools.samples import bundled_folder

_SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives", "/etc/fonts")


def confine(kernel: KernelManager, sockets: Path, key: Path, variables: dict[str, str]) -> None:
    """Let the kernel see only Python, the package, one key, and the folder of its sockets."""
    kernel.transport, kernel.ip = "ipc", str(sockets / "kernel")
    kernel.connection_file = str(sockets / "kernel.json")
    command = [*_bubblewrap(key), "--bind", str(sockets), str(sockets)]
    # A kernel that knows of no parent prints advice for a terminal. In there, the parent is 1.
    for name, value in (variables | {"JPY_PARENT_PID": "1"}).items():
        command += ["--setenv", name, value]
    assert kernel.kernel_spec
    kernel.kernel_spec.argv = [
        *command,
        sys.executable,
        "-m",
        "ipykernel_launcher",
        "-f",
        "{connection_file}",
    ]


def check_sandbox() -> None:
    """Fail before grading, or every student would fail in turn."""
    try:
        command = [*_bubblewrap(), sys.executable, "-c", "import segtools, ipykernel"]
        subprocess.run(command, check=True, capture_output=True, text=True)
    except FileNotFoundError:
        raise ValueError("--sandbox needs Linux, and its bubblewrap package.") from None
    except subprocess.CalledProcessError as error:
        raise ValueError(f"The sandbox does not start here: {error.stderr.strip()}") from None


def _bubblewrap(*more: Path) -> list[str]:
    package = Path(segtools.__file__).parent
    command = ["bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    command += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--chdir", "/tmp"]
    command += [
        "--clearenv",
        "--setenv",
        "HOME",
        "/tmp",
        "--setenv",
        "PYTHONPATH",
        str(package.parent),
    ]
    bundled = map(bundled_folder, ("data", "notebooks"))
    for path in (*_SYSTEM, sys.base_prefix, sys.prefix, package, *bundled, *more):
        command += ["--ro-bind-try", str(path), str(path)]
    return command
