"""What the commands that read CI say of it: red, still running, or green."""

from collections.abc import Sequence
from typing import NamedTuple

from jev_server.model.checks import Outcome
from jev_server.model.text import Pattern

READERS = Pattern(r"gh (?:pr checks|run (?:watch|view|list)|pr view .*statusCheckRollup|api .*/check-runs)|glab ci ")


class State(NamedTuple):
    outcome: Outcome
    words: str
    """Each stands in a column or a field of its own. A job's name or a commit's title may hold the same word."""
    sign: str
    """It begins a line."""
    phrase: Pattern

    def shows_in(self, text: str) -> bool:
        """`text` is in lower case, between two newlines."""
        for word in self.words.split():
            at = -1
            while (at := text.find(word, at + 1)) >= 0:
                if text.endswith(OPENINGS, 0, at) and text.startswith(CLOSINGS, at + len(word)):
                    return True
        return f"\n{self.sign} " in text or bool(self.phrase.search(text))


OPENINGS = ("\n", "\t", "  ", "state: ", "status: ", "completed with '", '"')
CLOSINGS = ("\n", "\t", "  ", "'", '"')
# The first that fits decides.
STATES = (
    State("failed", "fail failed failure timed_out canceled cancelled", "x", Pattern(r"[1-9][0-9]* failing", 0)),
    State("inconclusive", "pending queued in_progress running waiting", "*", Pattern(r"[1-9][0-9]* pending", 0)),
    State("passed", "pass success", "✓", Pattern(r"all checks were successful", 0)),
)
REFRESH = Pattern(r"Refreshing (?:run|checks) status.*", 0)


def ci_outcome(argv: Sequence[str], output: str) -> Outcome | None:
    """None: it is no such command, or its output does not tell."""
    if not READERS.match(" ".join(argv[:12])) or any(word.startswith("--log") for word in argv):
        return None
    # A watcher prints the state again and again, and a list has the latest run first.
    latest = REFRESH.split(output[-20_000:])[-1].partition("\nANNOTATIONS")[0]
    if argv[2] == "list":
        latest = output.strip().partition("\n")[0].partition("}")[0]
    text = f"\n{latest.lower()}\n"
    return next((state.outcome for state in STATES if state.shows_in(text)), None)
