"""Installs Matchweek in .venv, which it makes if need be. `make` runs this; on Windows, run `py install.py`.

It uses nothing newer than Python 3.6, so that a Python too old for Matchweek can still say so.
"""

import argparse
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
LOCK = "requirements.lock"
VENV = ROOT / ".venv"
VENV_PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# The Pythons and the systems that the locked PyTorch is built for.
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
MACHINES = {"Linux": ("x86_64", "aarch64"), "Darwin": ("arm64",), "Windows": ("AMD64",)}
OLDEST_MACOS = 14
SYSTEMS = "64-bit Linux on x86 or Arm, macOS 14 or newer on Apple silicon, or 64-bit Windows on x86"
# On Linux, PyPI's build of PyTorch brings gigabytes of CUDA libraries that Matchweek does not use. The environment
# variable of this name gives another index or, if empty, none.
TORCH_INDEX = "https://download.pytorch.org/whl/cpu"
TORCH_INDEX_SECONDS = 8


def check_system() -> None:
    system, machine, macos = platform.system(), platform.machine(), platform.mac_ver()[0]
    if machine not in MACHINES.get(system, ()) or sys.maxsize < 2**32:
        bits = 64 if sys.maxsize > 2**32 else 32
        sys.exit(f"Matchweek needs PyTorch, which runs on {SYSTEMS}. This is {bits}-bit {system} on {machine}.")
    if macos and int(macos.split(".")[0]) < OLDEST_MACOS:
        sys.exit(f"Matchweek needs PyTorch, which runs on {SYSTEMS}. This is macOS {macos}.")


def version_of(python: str, module: str) -> str:
    """A Python's version, such as "3.12", or "" if it does not run or lacks the module."""
    code = f"import sys, {module}; print(*sys.version_info[:2], sep='.')"
    try:
        return subprocess.check_output([python, "-c", code], stderr=subprocess.DEVNULL).decode().strip()
    except (OSError, subprocess.CalledProcessError):
        return ""


def suitable_python() -> str:
    """This Python, or else the newest on the path that will do."""
    for python in (sys.executable, *(shutil.which(f"python{version}") for version in reversed(PYTHONS))):
        if python and version_of(python, "ensurepip") in PYTHONS:
            return python
    own = version_of(sys.executable, "sys")
    if own in PYTHONS:
        sys.exit(f"Python {own} lacks its venv module. On Debian or Ubuntu: sudo apt install python{own}-venv")
    sys.exit(
        f"Matchweek needs Python {PYTHONS[0]} to {PYTHONS[-1]}, and this is {own}. Install one of those, then run "
        + (f"`py -{PYTHONS[-1]} install.py`." if os.name == "nt" else "`make install PYTHON=/path/to/python`.")
    )


def make_venv() -> None:
    """Make .venv, in place of one that is half made, or whose Python is unsuitable or gone."""
    if version_of(str(VENV_PYTHON), "pip") in PYTHONS:
        return
    if VENV.exists() and any(VENV.iterdir()) and not (VENV / "pyvenv.cfg").exists():
        sys.exit(f"{VENV} is not a virtual environment, so it is left alone. Move it elsewhere.")
    subprocess.check_call([suitable_python(), "-m", "venv", "--clear", str(VENV)])


def pip_install(*arguments: str) -> None:
    subprocess.check_call([str(VENV_PYTHON), "-m", "pip", "install", *arguments], cwd=str(ROOT))


def install_cpu_torch(index: str) -> None:
    """Install PyTorch alone from this index, giving it one short try."""
    torch = next(line for line in (ROOT / LOCK).read_text().split() if line.startswith("torch=="))
    one_try = ("--retries", "0", "--timeout", str(TORCH_INDEX_SECONDS), "--disable-pip-version-check")
    try:
        pip_install("--no-deps", "--index-url", index, *one_try, torch)
    except subprocess.CalledProcessError:
        print(
            f"{index} did not answer with PyTorch's CPU build. Going on with pip's own, which may be larger.",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description="Install Matchweek in .venv.")
    parser.add_argument("--dev", action="store_true", help="also install what the tests and the papers need")
    options = parser.parse_args()
    torch_index = os.environ.get("TORCH_INDEX", TORCH_INDEX)
    check_system()
    try:
        make_venv()
        if torch_index and platform.system() == "Linux":
            install_cpu_torch(torch_index)
        pip_install("--constraint", LOCK, "--editable", ".[dev,papers]" if options.dev else ".")
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)  # the command has said why


if __name__ == "__main__":
    main()
