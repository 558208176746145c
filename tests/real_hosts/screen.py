"""A host's interactive screen, in a tmux server of its own."""

import time


class Screen:
    def __init__(self, host, *command):
        self.host = host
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

    def shows(self, text, timeout=30):
        """Waits for the text, wherever the host has broken its lines."""
        deadline = time.monotonic() + timeout
        while "".join(text.split()) not in "".join((shown := self.text()).split()):
            assert time.monotonic() < deadline, f"{text!r} is not on the screen:\n{shown}"
            time.sleep(0.2)

    def type(self, text):
        self.tmux("send-keys", "-l", text)
        self.shows(text.lstrip("!"))
        time.sleep(0.3)  # An Enter right behind the text is taken for part of a paste.
        self.press("Enter")

    def press(self, key):
        self.tmux("send-keys", key)
