"""Closing words that no row reads: another runner's, or the rest of a summary. They show a pass, and no counts."""

from jev_server.model.text import Pattern, any_of

CLOSING_LINES = 6
CLOSING_CHARS = 1000

# Each speaks of the whole run. One test's "ok" may be the last line of a run that was cut short.
GOOD = any_of(
    r"\ball (?:\d+ )?tests (?:have |were )?(?:passed|successful)",
    r"(?<![\w.#])(?<!test )(?<!case )(?<!step )[1-9]\d* (?:tests? )?(?:pass(?:ed)?|succe(?:ss|sses|eded))\b",
    r"\b0 (?:failures|failed)\b|\bfail(?:ed|ures)?:? +0\b",
    # What is left of unittest's, tox's and nox's closing lines after a short `tail`, and how `pytest -qq` ends.
    r"(?m-i:^OK(?: \(.*\))?$)|congratulations :\)|\bsession \S+ was successful|^[.sx]+ +\[100%\]\Z",
)
BAD = any_of(
    r"\b[1-9]\d* (?:tests? )?(?:fail|error)|\b(?:fail(?:ed|ures)?|errors?):? +[1-9]",
    r"(?-i:\bFAILED\b)|\bnot ok\b|\bresult: fail|\b0 (?:tests|passed)\b",
)
# TAP announces how many tests will come.
WHOLE_PLAN = Pattern(r"\A1\.\.(\d+)\n(?:(?:ok |#).*\n)*ok \1\b.*\Z")


def closes_well(output: str, started: bool) -> bool:
    """`started`: a known runner began and did not close, so only the very last line can speak for it."""
    text = output.strip()
    closing = "\n".join(text[-CLOSING_CHARS:].split("\n")[-1 if started else -CLOSING_LINES :])
    return bool(GOOD.search(closing) or WHOLE_PLAN.match(text)) and not BAD.search(closing)
