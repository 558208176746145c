"""`jev-server status --line`. It only reads what the supervisor last wrote, and so is as fast as a hook."""

import os
import sys

from jev_server.store.lines import read_line


def print_line() -> int:
    state = _state_folder()
    line = "off" if os.path.exists(f"{state}/off") else read_line(state, ".")
    if line:
        sys.stdout.buffer.write(f"jev {line}\n".encode())
    return 0


def _state_folder() -> str:
    if os.name == "posix":
        from jev_server.hook import resident_folder

        return os.path.dirname(resident_folder())
    from jev_server.store.places import state_dir

    return str(state_dir())
