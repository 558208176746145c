"""A finding with what is needed to steer on it."""

from typing import Literal

from attrs import frozen

from jev_server.model.replies import SIGNATURE, Finding, FindingCode
from jev_server.model.text import shortened

MAX_STEER_CHARS = 600


@frozen
class Issue:
    code: FindingCode
    message: str
    """What the record shows, as a clause."""
    remedy: str = ""
    """What to do about it, with the honest way out."""
    subject: str = ""
    """Steers with one subject ask for the same thing."""
    repeat: Literal["never", "after-work"] = "after-work"

    @property
    def key(self) -> str:
        return self.subject or self.code

    @property
    def finding(self) -> Finding:
        return Finding(self.code, self.sentence)

    @property
    def sentence(self) -> str:
        first = self.message.partition(" ")[0]
        text = (
            self.message[:1].upper() + self.message[1:] if first in ("the", "you", "your", "a", "no") else self.message
        )
        return text + "."

    @property
    def steer_text(self) -> str:
        room = MAX_STEER_CHARS - len(self.remedy) - len(SIGNATURE) - 2
        return f"{SIGNATURE} {shortened(self.sentence, room)} {self.remedy}"


def run_it(command: str | None) -> str:
    """A command that was cut short, or holds a whole script, is described and not quoted."""
    if command and len(command) <= 160 and not command.endswith("…") and "<<" not in command:
        return f"Run `{command}`"
    return "Run it again" if command else "Run the tests, or the changed code,"
