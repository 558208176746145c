"""`sandbox.py HOSTS_DIR RUNS_DIR [PYTEST ARGUMENT...]` runs this folder's tests where a host can reach nothing.

They get loopback only, an empty environment, and a file tree without the caller's home. Only /runs and /tmp can be
written, and every process ends with the run. It needs Linux and util-linux, and root or user namespaces.
"""

import fcntl
import os
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
SYSTEM = ("usr", "etc", "bin", "sbin", "lib", "lib64")
MANAGED_SETTINGS = ("etc/claude-code", "etc/codex", "etc/gemini-cli", "etc/opencode")
ENVIRONMENT = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "LANG": "C.UTF-8"}
SET_INTERFACE_FLAGS, INTERFACE_UP = 0x8914, 1


def leave(hosts, runs, *arguments):
    Path(runs).mkdir(parents=True, exist_ok=True)
    user = ["--map-root-user"] if os.getuid() else []
    with tempfile.TemporaryDirectory() as root:
        unshare = ["unshare", *user, "--net", "--mount", "--pid", "--fork", "--kill-child"]
        again = [sys.executable, __file__, root, Path(hosts).resolve(), Path(runs).resolve(), *arguments]
        return subprocess.run([*unshare, *again], env={**ENVIRONMENT, "UNSHARED": "1"}).returncode


def enter(root, hosts, runs, *arguments):
    with socket.socket() as control:
        fcntl.ioctl(control, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", INTERFACE_UP))
    mount("-t", "tmpfs", "none", root)
    os.chdir(root)
    for folder in (Path("/", name) for name in SYSTEM):
        if folder.is_symlink():
            Path(folder.name).symlink_to(folder.readlink())
        elif folder.exists():
            mount("--rbind", "-o", "ro", folder, folder.name)
    for folder in ("tmp", *filter(os.path.isdir, MANAGED_SETTINGS)):
        mount("-t", "tmpfs", "none", folder)
    for folder in sorted({str(CHECKOUT), sys.prefix, sys.base_prefix}):
        mount("--rbind", "-o", "ro", folder, f".{folder}")
    mount("--rbind", "-o", "ro", hosts, "hosts")
    mount("--bind", runs, "runs")
    mount("--rbind", "/dev", "dev")
    mount("-t", "proc", "none", "proc")
    os.chroot(".")
    pytest = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "--basetemp=/runs/latest", "tests/real_hosts"]
    return subprocess.run([*pytest, *arguments], cwd=CHECKOUT, env={**ENVIRONMENT, "HOME": "/tmp"}).returncode


def mount(*arguments):
    Path(arguments[-1]).mkdir(parents=True, exist_ok=True)
    subprocess.run(["mount", *arguments], check=True)


if __name__ == "__main__":
    inside = os.getpid() == 1 and "UNSHARED" in os.environ
    sys.exit((enter if inside else leave)(*sys.argv[1:]))
