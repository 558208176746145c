"""Searches for input that makes a pattern or a parser slow: `python -m tests.benchmarks.slow_patterns`.

Each `Pattern` in the package meets repetitions of its own words. One whose time grows faster than its input is only a
suspect, since most never see more than a line. So its worst input then goes to the parsers that use it, at their size
limits, with some general ones. It fails if a parser takes longer than `BUDGET_S`. Times are processor time.
"""

import gc
import inspect
import pkgutil
import re
import shlex
import signal
import sys
import time
from contextlib import suppress
from functools import partial
from importlib import import_module

import jev_server
from jev_server.engine.step import MAX_COMMAND_CHARS, MAX_NAME_CHARS, step
from jev_server.hosts.native.plans import read_plan
from jev_server.model import wire
from jev_server.model.secrets import redact
from jev_server.model.session import Session
from jev_server.model.text import Pattern
from jev_server.model.world import World
from jev_server.programs.file_kinds import file_kind
from jev_server.programs.languages import MAX_LEXED_CHARS, code_digest, is_cosmetic
from jev_server.programs.runners import read_summary
from jev_server.programs.scripts import read_script
from jev_server.prose.prompt import offered, read_instructions, read_words
from jev_server.record.edits.reader import MAX_EDIT_CHARS, Texts, read_edit
from jev_server.record.reach import go, python, rust, specifiers
from jev_server.server.framing import Framer

BUDGET_S = 3
PROBE_CHARS = 1000
LINE_CHARS = 390
"""Short enough that no parser skips the line."""
GENERAL = ["a", " ", "\n", "a ", "1", "a\n", "a.", "a/", "(", '"', "`", "\\", "a-", " \n", "测"]
MEGABYTE = 1_000_000


def take(*events):
    session = Session("s")
    for event in (wire.TurnStarted("s", "/shop", "Fix it.", workspace="events"), *events):
        step(session, event, World())


def use(tool, output=""):
    take(wire.PreExecute("s", "c", tool), wire.PostExecute("s", "c", tool, "ok", output=output))


def run(*words):
    use(wire.ShellTool(shlex.join(words)))


def edit(name, text):
    read_edit(name, file_kind(name), Texts(text[9:], text))


# A name, the packages whose suspects it meets, the size of its input, and the call.
PARSERS = [
    ("framing", (), 5 * MEGABYTE, lambda text: list(Framer().feed(text.encode()))),
    ("redaction", ("model",), MEGABYTE, redact),
    ("user's words", ("prose",), MEGABYTE, lambda text: read_words(text, (), ())),
    ("a constraint", ("prose",), 100_000, lambda text: read_words(re.sub("(?m)^", "Don't delete ", text), (), ())),
    ("instructions", ("prose",), MEGABYTE, read_instructions),
    ("plan", ("prose.markdown", "prose.tokens", "hosts.native.plans"), 100_000, read_plan),
    ("offers", ("prose",), MEGABYTE, offered),
    ("stop", ("prose", "rules.stop", "engine"), MEGABYTE, lambda text: take(wire.StopReached("s", "1", text))),
    ("runner output", ("programs.runners",), 5 * MEGABYTE, read_summary),
    ("any output", ("record", "engine"), 5 * MEGABYTE, partial(use, wire.ShellTool("python a.py | tail"))),
    ("command", ("shell", "rules.gate"), MAX_COMMAND_CHARS, lambda text: use(wire.ShellTool(text))),
    ("argument", ("shell", "programs", "record.reach"), 100_000, lambda text: run("python", "-c", text)),
    ("sed", ("programs.sed",), 4990, lambda text: run("sed", "-i", f"s/{text}", "a.py")),
    ("path", ("programs.file_kinds", "record"), MAX_NAME_CHARS, lambda text: use(wire.EditTool(text, None, "a"))),
    ("patch", ("shell.patches",), MEGABYTE, lambda text: use(wire.PatchTool(f"--- a/a\n+++ b/a\n@@ -1 +1 @@\n{text}"))),
    *(
        (f"an edit of {name}", ("record.edits",), MAX_EDIT_CHARS, partial(edit, name))
        for name in ("test_a.py", "a.ts", "package.json")
    ),
    (
        "imports",
        ("record.reach",),
        200_000,
        lambda text: [each.read_imports(text) for each in (go, python, specifiers)],
    ),
    ("Rust names", ("record.reach",), 200_000, rust.read_names),
    ("script", ("programs.scripts",), MEGABYTE, lambda text: read_script(text, True)),
    *((f"lexing {name}", (), MAX_LEXED_CHARS, partial(code_digest, name)) for name in ("a.py", "a.ts", "a.java")),
    ("cosmetic edit", ("programs.languages",), MEGABYTE, lambda text: is_cosmetic("a.ts", text, text + "b")),
]


class OutOfTime(BaseException):
    pass


def give_up(*_):
    raise OutOfTime


def seconds(work, text, most):
    start = time.process_time()
    with suppress(OutOfTime):
        signal.setitimer(signal.ITIMER_VIRTUAL, most)
        work(text)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.process_time() - start


def repeated(lead, unit, size):
    return (lead + unit * (size // len(unit)))[: size - 1] + "\x01"


def in_lines(lead, unit, size):
    lines = (f"{repeated(lead, unit, LINE_CHARS)}{number}\n" for number in range(size // (LINE_CHARS + 10)))
    return "".join(lines)


def all_patterns():
    """Each with its module, however deep in a table."""
    homes = {}
    for module in pkgutil.walk_packages(jev_server.__path__, "jev_server."):
        if module.name.endswith("__main__"):  # Importing it would start the server.
            continue
        waiting, seen = [value for name, value in vars(import_module(module.name)).items() if name.isupper()], set()
        while waiting:
            value = waiting.pop()
            if isinstance(value, Pattern):
                homes[value] = module.name.removeprefix("jev_server.")
            elif id(value) not in seen and not callable(value) and not inspect.ismodule(value):
                seen.add(id(value))
                waiting += gc.get_referents(value)
    return homes


def hostile_shapes(pattern):
    source = re.sub(r"\\[a-zA-Z]|\(\?P?<?[:=!]?|\{\d*,?\d*\}", " ", pattern.source)
    words = list(dict.fromkeys(re.findall(r"[^\W\d]{2,}[ _-]?", source)))
    words = words[:: len(words) // 8 + 1]
    marks = sorted(set(re.findall(r"[-=:#*'<\[{|,;_@$]", source)))
    yield from (("", unit) for unit in (*GENERAL, *marks, *words, *(f"{word} " for word in words)))
    yield from ((word, unit) for word in (*words[:4], *marks[:3]) for unit in (" ", "a"))


def worst_shape(pattern):
    scan = partial(pattern.compiled.sub, "")
    timed = [(seconds(scan, repeated(*shape, PROBE_CHARS), 0.02), shape) for shape in hostile_shapes(pattern)]
    short, shape = max(timed)
    steep = short > 0.0003 and (short > 0.015 or seconds(scan, repeated(*shape, PROBE_CHARS * 4), 1) > 8 * short)
    return len(timed), shape if steep else None


def main():
    signal.signal(signal.SIGVTALRM, give_up)
    patterns, suspects, probes = all_patterns(), [], 0
    for pattern, home in patterns.items():
        tried, shape = worst_shape(pattern)
        probes += tried
        if shape:
            suspects.append((home, shape))
    print(f"{len(patterns)} patterns, {probes} inputs, {len(suspects)} suspects")
    slow = 0
    for name, homes, size, parse in PARSERS:
        assert all(any(home.startswith(each) for home in patterns.values()) for each in homes), f"{homes} is stale"
        shapes = {("", unit) for unit in GENERAL} | {shape for home, shape in suspects if home.startswith(homes)}
        timed = sorted(
            (seconds(parse, form(*shape, size), BUDGET_S + 0.1), (form.__name__, *shape))
            for shape in shapes
            for form in (repeated, in_lines)
        )
        over = [shape for took, shape in timed if took > BUDGET_S]
        slow += len(over)
        print(
            f"{name}: {len(timed)} inputs of {size:,}, the worst {timed[-1][0]:.2f} s: {over or timed[-1][1]}",
            flush=True,
        )
    return 1 if slow else 0


if __name__ == "__main__":
    sys.exit(main())
