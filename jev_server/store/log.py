"""The log of the supervisor's own faults. It is a file, since a host that never reads stderr would block us."""

import logging
import os
from contextlib import suppress

from jev_server.model.secrets import redact
from jev_server.store.places import make_private, state_dir

MAX_BYTES = 1_000_000


class _LogFile(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):
            path = make_private(state_dir()) / "server.log"
            descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
            with open(descriptor, "a", encoding="utf-8", errors="replace") as file:
                if file.tell() > MAX_BYTES:
                    file.truncate(0)
                file.write(redact(self.format(record))[-8000:] + "\n")


def log_to_file() -> None:
    logging.basicConfig(handlers=[_LogFile()], format="%(asctime)s %(name)s: %(message)s", force=True)
    logging.captureWarnings(True)
    # pygls logs whole messages, and those hold the user's files.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
