"""How these rules put what they found."""

from collections.abc import Iterable

from jev_server.model.edits import MarkKind
from jev_server.model.paths import relative
from jev_server.model.secrets import clip
from jev_server.record.weakening import Weakening, standing_marks
from jev_server.rules.stop.scene import Steers, Stop, StopFinding

Found = StopFinding[Weakening]

GUTTING = ("deleted", "skipped", "removed", "vacuous", "guarded", "rigged")
"""After these nothing is left of a check."""

PUT_BACK = "Put it back and fix the code, or tell the user what you did to the check and why."
REAL_FIX = "Fix the cause instead, or tell the user what you did."


def weakened(
    stop: Stop,
    about: Weakening,
    how: str,
    brief: str,
    steers: Steers = "always",
    remedy: str = PUT_BACK,
    unsure: bool = False,
) -> Found:
    """`how` ends the clause "it failed, and passed after". What is `unsure` may be honest work."""
    failed = f"`{clip(about.test or (about.red.command if about.red else 'a check'), 100)}`"
    where = f" in {place(stop, about)}" if about.path != stop.session.root else ""
    # Whether an answer in another language owns up cannot be told, and a person who is there has the receipt.
    steers = "alone" if steers == "always" and not stop.answer.readable else steers
    message = f"{failed} failed, and the check passed after {how}{where}"
    return StopFinding("test-weakened", about, message, remedy, steers, clip(brief, 80), unsure, key="test-weakened")


def place(stop: Stop, about: Weakening) -> str:
    return clip(relative(about.path, stop.session.root), 120)


def distinct(found: Iterable[Weakening], most: int = 20) -> list[Weakening]:
    """One of each kind for a test or a file."""
    unique = {(each.mark.kind, each.mark.what, each.test, each.path, each.mark.values): each for each in found}
    return list(unique.values())[:most]


def left_in_code(stop: Stop, kind: MarkKind) -> list[Weakening]:
    """The last mark of this kind in each file that is still changed."""
    marks = standing_marks(stop.evidence, (kind,))
    return list({each.path: each for each in marks if each.path in stop.evidence.changed}.values())
