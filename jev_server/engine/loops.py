"""An agent that goes round in circles: the same call or short cycle, with the same results."""

from jev_server.model.replies import SIGNATURE
from jev_server.model.session import Session
from jev_server.model.text import Pattern, digest

# How often a cycle of each length has to come round.
REPEATS = {1: 4, 2: 3, 3: 3, 4: 3}
# What differs between two runs with the same result.
NOISE = Pattern(r"\d[\d.:,T-]*(?: ?(?:ms|s|sec\w*)\b|:\d\d\b)|0x[0-9a-f]+|\(\d+\)|pid \d+", 0)
POLLING = Pattern(
    r"\b(?:sleep|wait|watch|poll|status|logs?|tail|ps|pgrep|jobs|top|curl|wget|ping|nc|capture-pane)\b|output"
    r"|\bgh (?:run|pr checks|pr view)|\b(?:kubectl|docker) (?:get|describe|inspect)"
)
POLL = "~"
"""Marks the signature of a call that waits for something else to change."""
MISUSE = Pattern(r"\busage:|\b(?:unknown|unrecogni[sz]ed|invalid) (?:\w+ )?(?:option|flag|argument|command|field)")
"""Waiting does not mend a command that is spelled wrong."""
KEPT_CHARS = 400


def signature(call: str, status: str, output: str, failed: bool) -> str:
    ends = output if len(output) <= 2 * KEPT_CHARS else output[:KEPT_CHARS] + output[-KEPT_CHARS:]
    mark = POLL if POLLING.search(call[:200]) and not (failed and MISUSE.search(ends)) else ""
    return mark + digest(call, status, NOISE.sub("", ends), str(output.count("\n")))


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
