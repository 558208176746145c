"""`jev-hook HOST` passes a hook's bytes to the resident server and prints the answer.

Hosts run this file with `python -I -S`, which compiles it every time. So it is short and imports only what is built
in, and everything else is left to `hosts.launch`.
"""

import sys


def exchange(folder: str, host: str, payload: bytes) -> bytes:
    """Empty: the server did not take the event."""
    import _socket
    import posix

    if len(folder.encode(errors="replace")) > 90:  # A socket's address holds about 100 bytes.
        posix.chdir(folder)
        folder = "."
    server = _socket.socket(_socket.AF_UNIX)
    server.settimeout(10)  # A server at work sends a space every two seconds.
    server.connect(folder + "/socket")
    lines = b"\0".join(map(b"=".join, posix.environ.items())).replace(b"\n", b"\x1e").replace(b"\0", b"\n")
    server.sendall(f"{host}\0{__file__}\0\n".encode(errors="replace") + lines + b"\0" + payload)
    server.shutdown(1)
    answer = b""
    while chunk := server.recv(65536):
        answer += chunk
    return answer.lstrip()


def resident_folder() -> str:
    """Agrees with `store.places`, which is too slow to import."""
    from posix import environ

    usual = b"/Library/Application Support" if sys.platform == "darwin" else b"/.local/state"
    base = environ.get(b"XDG_STATE_HOME") or environ.get(b"HOME", b"") + usual
    return (environ.get(b"JEV_STATE_DIR") or base + b"/jev-server").decode(errors="surrogateescape") + "/resident"


def main() -> int:
    """Never returns 2, which hosts take for a refusal."""
    host = "".join(sys.argv[1:2])
    payload = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
    trouble = []
    try:
        if answer := exchange(resident_folder(), host, payload):
            from posix import _exit

            if answer.startswith(b'{"failure"'):
                import json

                sys.exit(json.loads(answer)["failure"])
            sys.stdout.buffer.write(answer)
            sys.stdout.flush()
            _exit(0)
    except TimeoutError:
        trouble = ["timeout"]
    except (ImportError, OSError):
        pass
    if b'"hook_event_name":"SessionEnd"' in payload:
        return 0  # The host waits too briefly for a server to start.
    from subprocess import run

    # -E and -P keep the project's own modules out of the supervisor.
    launch = [sys.executable, "-EPm", "jev_server.hosts.launch", host, *trouble]
    return int(run(launch, input=payload).returncode != 0)


if __name__ == "__main__":
    sys.exit(main())
