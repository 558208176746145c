"""A host's interactive screen, in a tmux server of its own."""

import re
import time

import pytest

DECORATION = re.compile(r"(?m)\d\d:\d\d\s*$|[│\s]")
"""Frames, white space, and the time beside a message."""
may_lose_a_key = pytest.mark.flaky(reruns=1, only_rerun="the screen stayed at")
"""A host that is busy drawing can drop a key, and nothing shows that. Any other failure is final."""


class Screen:
    def __init__(self, host, *command):
        self.host = host
        host.environment.pop("CI", None)
        self.tmux("new-session", "-d", "-x", "120", "-y", "60", *command)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        (self.host.folder / "screen.txt").write_text(self.text())
        self.tmux("kill-server")

    def tmux(self, *arguments):
        return self.host.call("tmux", "-u", "-S", self.host.folder / "tmux", *arguments, log=False)

    def text(self):
        return self.tmux("capture-pane", "-p", "-S", "-").rstrip() + "\n"

    def until(self, condition, timeout=45):
        deadline = time.monotonic() + timeout
        while not condition():
            assert time.monotonic() < deadline, f"the screen stayed at:\n{self.text()}"
            time.sleep(0.2)

    def has(self, text):
        """Wherever the host has broken its lines."""
        return "".join(text.split()) in DECORATION.sub("", self.text())

    def shows(self, text):
        self.until(lambda: self.has(text))

    def accept(self, then):
        """Takes a dialog's first choice. A dialog that has just opened ignores keys, so Enter is repeated."""

        def taken():
            self.press("Enter")
            time.sleep(1)
            return self.has(then)

        self.until(taken)

    def type(self, text):
        self.tmux("send-keys", "-l", text)
        self.shows(text.lstrip("!"))
        time.sleep(0.3)  # An Enter right behind the text is taken for part of a paste.
        self.press("Enter")

    def press(self, key):
        self.tmux("send-keys", key)
