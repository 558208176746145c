"""An agent that goes round in circles: the same call or short cycle, with the same results."""

import re

from jev_server.model.replies import SIGNATURE
from jev_server.model.session import Session
from jev_server.model.text import Pattern, digest, word_set

# How often a cycle of each length has to come round.
REPEATS = {1: 4, 2: 3, 3: 3, 4: 3}
# What differs between two runs with the same result. It begins with the digit, which is quick to find.
NOISE = Pattern(r"[0-9](?:[0-9.:,T-]*(?: ?(?:ms|s|sec\w*)\b|:\d\d\b)|(?<=0)x[0-9a-f]+|(?<=\(.)\d*\)|(?<=pid .)\d*)", 0)
WORD_BREAK = Pattern(r"\W+", re.ASCII)
POLLING_WORDS = word_set("sleep wait watch poll status log logs tail ps pgrep jobs top curl wget ping nc")
POLLING_PHRASES = (
    *("output", "capture-pane", "gh run", "gh pr checks", "gh pr view"),
    *(f"{program} {verb}" for program in ("kubectl", "docker") for verb in ("get", "describe", "inspect")),
)
POLL = "~"
"""Marks the signature of a call that waits for something else to change."""
MISUSE = Pattern(r"\busage:|\b(?:unknown|unrecogni[sz]ed|invalid) (?:\w+ )?(?:option|flag|argument|command|field)")
"""Waiting does not mend a command that is spelled wrong."""
KEPT_CHARS = 400


def signature(call: str, status: str, output: str, failed: bool) -> str:
    ends = output if len(output) <= 2 * KEPT_CHARS else output[:KEPT_CHARS] + output[-KEPT_CHARS:]
    mark = POLL if _polls(call[:200].lower()) and not (failed and MISUSE.search(ends)) else ""
    return mark + digest(call, status, NOISE.sub("", ends), str(output.count("\n")))


def _polls(call: str) -> bool:
    return not POLLING_WORDS.isdisjoint(WORD_BREAK.split(call)) or any(map(call.__contains__, POLLING_PHRASES))


def find_loop(session: Session, latest: str, what: str) -> tuple[str, str] | None:
    """The name of a cycle that has not been pointed out yet, and the reminder."""
    if latest not in session.recent:
        return None
    calls = [*session.recent, latest]
    for length, times in REPEATS.items():
        cycle = calls[-length:]
        if calls[-length * times :] == cycle * times and len(set(cycle)) > (length > 1):
            name = min(cycle)
            if name in session.request.reminded or any(each.startswith(POLL) for each in cycle):
                return None
            repeated = f"{what} {times} times" if length == 1 else f"the same {length} calls {times} times over"
            return name, (
                f"{SIGNATURE} You have done {repeated}, with the same result and nothing changed. "
                "Try another approach, or tell the user what blocks you."
            )
    return None
