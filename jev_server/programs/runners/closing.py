"""How an output ends, in words that any tool might use. It decides where a pipe hides the exit code.

No row here belongs to one tool. A pass needs a sign of success, or the silence of a tool that only reports faults, and
no closing failure. The words are English, so a tool that speaks another language needs a row in `lines.py`.
"""

import re

from jev_server.model.text import Pattern, any_of

CLOSING_LINES = 8
CLOSING_CHARS = 2000
LINES = re.IGNORECASE | re.MULTILINE

# Each speaks of the whole run. One test's "ok" may be the last line of a run that was cut short.
TESTS_PASSED = any_of(
    r"\ball (?:\d+ )?tests (?:have |were )?(?:passed|successful)",
    r"(?<![\w.#])(?<!test )(?<!case )(?<!step )[1-9]\d* (?:tests? )?(?:pass(?:ed)?|succe(?:ss|sses|eded|ssful))\b",
    r"(?<![\w=])0 (?:failures|failed|fail)\b|\bfail(?:ed|ures)?(?::? +|=)0\b",
    # What is left of unittest's, tox's and nox's closing lines after a short `tail`, and how `pytest -qq` ends.
    r"(?m-i:^OK(?: \(.*\))?$)|congratulations :\)|\bsession \S+ was successful|^[.sx]+ +\[100%\]\Z",
    # Yarn and pnpm end so only if the task exited 0.
    r"(?m-i:^(?:✨ +)?Done in [\d.]+s\.\Z|: Done\Z)",
)
NOT_ALL_PASSED = any_of(
    r"(?<![\w=])[1-9]\d* (?:tests? )?(?:fail|error)|\b(?:fail(?:ed|ures)?|errors?)(?::? +|=)[1-9]",
    r"(?-i:\bFAILED\b)|\bnot ok\b|\bresult: fail|\b0 (?:tests|passed|pass)\b",
)
# TAP announces how many tests will come.
WHOLE_PLAN = Pattern(r"\A1\.\.(\d+)\n(?:(?:ok |#).*\n)*ok \1\b.*\Z")
FINISHED = any_of(
    r"(?<!not )\b(?:succe(?:ss|eded)\w*|passed|done|complete[d!]|finished|built|compiled|generated|created|checked)\b",
    r"\b(?:no|0|zero) (?:\w+ ){0,3}(?:errors?|issues?|problems?|violations?|offenses)\b|\ball (?:good|matched|clean)",
    r"\balready formatted|\bleft unchanged|\bup[ -]to[ -]date|\bnothing to be done|\bno work to do|\brated at 10|[✓✔]",
    r"^found \d+ (?:warning|info)|\bfirst load js\b|\(static\) +prerendered|\(dynamic\) +server-rendered",
    flags=LINES,
)
# What a runner or the task around it says of the whole run. It outranks a passing summary before it.
RUN_FAILED = any_of(
    r"(?:\berr\w*|fail\w*|command|script|process|task)\b.{0,200}\bexit(?:ed)?(?: with)?(?: exit)?(?: code| status)?"
    r":? +\(?[1-9]|^exit status [1-9]",
    r"^\W{0,4}(?:error|fatal)\b\W.{0,80}\b(?:tests?|targets?|run|task|build|checking|recipe|command)\b.{0,40}\bfail",
    r"^\W{0,4}(?:errors?|failed|failures?):? +[1-9]\d*(?: errors?)?$|^execution halted|\baborted!$",
    r"(?-i:\bELIFECYCLE\b|\bERR_PNPM_|^npm (?:ERR!|error) |^\S*make\S*: \*\*\* |^ninja: build stopped)",
    flags=LINES,
)
# One fault, as compilers and linters report it. A test or a script may print the like and be well.
FAULT = any_of(
    r"^\W{0,4}(?:\S{1,200}:? ){0,2}\[?(?:fatal )?error\b(?:\[\w+\]|\]| [A-Z]+\d+)?[: ]",
    r"(?<![\w.=])[1-9]\d* (?:\w+ )?(?:errors?|fail(?:ed|ures?)?)\b(?! \(\d+ fixed, 0)|\bundefined reference\b",
    r"^ *[×✖✗✘❌] (?!\d+ problems? \(0)|\bwould (?:be )?reformat|\bcode style issues|^diff in ",
    flags=LINES,
)
PLACE = Pattern(r"^\S{1,300}\.\w{1,6}(?::\d+|\(\d+,\d+\))(?!.*\b(?:warning|note)\b).*", LINES)
# What the host, the shell or a task runner adds around a tool's own words.
FRAME = any_of(
    r"[$>] .*|yarn run v.*|npm (?:warn|notice) .*|\(\w+ completed with no output\)|\(no output\)|\(empty\)",
    r"shell cwd was reset .*|\S+: line \d+: (?:alias|warning): .*|\S*make\S*: (?:entering|leaving) directory .*",
    r"\[[\w:-]+\] \$ .*|\(node:\d+\) .*|\(use `node .*|(?:real|user|sys)\s+[\dms.]+",
)
PREPARING = any_of(
    r"(?:go: )?(?:download|resolv|restor|determin|install|compil|link|check|build)(?:ing|ed)\b.*|\S+ -> \S+|-\w.*",
    r"\[ *\d+(?:%|/\d+)\] .*|all projects are up-to-date.*|(?:\S*/)?(?:g?cc|[cg]\+\+|clang\S*|ar|go|javac|mkdir|rm) .*",
)
WARNED = Pattern(r"\bwarn(?:ing)?\b")


def own_lines(output: str) -> list[str]:
    lines = (line.strip()[:400] for line in output.split("\n"))
    return [line for line in lines if line and not FRAME.fullmatch(line)]


def closes_well(output: str, started: bool) -> bool:
    """`started`: a known runner began and did not close, so only the very last line can speak for it."""
    closing = _closing(output, 1 if started else CLOSING_LINES)
    return bool(TESTS_PASSED.search(closing) or WHOLE_PLAN.match(output.strip())) and not NOT_ALL_PASSED.search(closing)


def closing_failure(output: str) -> str | None:
    """The line among the last few that says that the whole run failed."""
    return next((line for line in _closing(output, CLOSING_LINES).split("\n") if RUN_FAILED.search(line)), None)


def fault_in(output: str) -> str | None:
    """The first line that reads as a compiler's or a linter's complaint."""
    return next((line for line in own_lines(output)[-200:] if FAULT.search(line) or RUN_FAILED.search(line)), None)


def names_a_place(output: str) -> bool:
    return any(PLACE.match(line) for line in own_lines(output)[-200:])


def says_finished(output: str) -> bool:
    return bool(FINISHED.search(_closing(output, CLOSING_LINES)))


def only_prepares(output: str) -> bool:
    """It tells of fetching and compiling, or of nothing at all."""
    return all(PREPARING.fullmatch(line) for line in own_lines(output)[-200:])


def only_warns(output: str) -> bool:
    return bool(WARNED.search(output)) and not names_a_place(output)


def _closing(output: str, most: int) -> str:
    return "\n".join(own_lines(output.rstrip()[-CLOSING_CHARS:])[-most:])
