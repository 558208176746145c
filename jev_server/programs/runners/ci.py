"""What the commands that read CI say of it: red, still running, or green."""

import re
from collections.abc import Sequence

from jev_server.model.checks import Outcome
from jev_server.model.text import Pattern, any_of

READERS = Pattern(r"gh (?:pr checks|run (?:watch|view|list)|pr view .*statusCheckRollup|api .*/check-runs)|glab ci ")


def _states(words: str, *rows: str) -> Pattern:
    """A state stands in a column or a field of its own. A job's name or a commit's title may hold the same word."""
    return any_of(
        rf"(?:^|\t|  |\bstate: |\bstatus: |completed with '|\")(?:{words})(?:\t|  |['\"]|$)",
        *rows,
        flags=re.IGNORECASE | re.MULTILINE,
    )


# The first that fits decides.
STATES: list[tuple[Outcome, Pattern]] = [
    ("failed", _states("fail|failed|failure|timed_out|cancell?ed", r"^X |[1-9]\d* failing")),
    ("inconclusive", _states("pending|queued|in_progress|running|waiting", r"^\* |[1-9]\d* pending")),
    ("passed", _states("pass|success", r"^✓ |All checks were successful")),
]
REFRESH = Pattern(r"Refreshing (?:run|checks) status.*")


def ci_outcome(argv: Sequence[str], output: str) -> Outcome | None:
    """None: it is no such command, or its output does not tell."""
    if not READERS.match(" ".join(argv[:12])) or any(word.startswith("--log") for word in argv):
        return None
    # A watcher prints the state again and again, and a list has the latest run first.
    latest = REFRESH.split(output[-20_000:])[-1].partition("\nANNOTATIONS")[0]
    if argv[2] == "list":
        latest = output.strip().partition("\n")[0].partition("}")[0]
    return next((outcome for outcome, pattern in STATES if pattern.search(latest)), None)
