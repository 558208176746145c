"""Errors that could get out of the product's code before an edit, and are dropped after it.

Only code that was there counts, whether it is wrapped in a handler or rewritten to discard its error. New code may
handle its errors as it likes, so a call that is written anew inside an empty handler is missed.
"""

from collections.abc import Iterator

from jev_server.model.edits import Mark
from jev_server.model.text import Pattern, any_of
from jev_server.record.edits.change import Change, if_it_goes
from jev_server.record.edits.outline import Statement

HANDLER = Pattern(r"^except\b|^rescue\b|(?<![\w.])catch\b", 0)
NARROW = Pattern(
    r"(?:except|rescue) \(?(?!(?:Base)?Exception|StandardError|=>)[\w.]"
    r"|catch ?\((?:final |const )?(?!Exception|Throwable|RuntimeException|std::exception)[\w.:]+&? \w"
    r"|catch ?\(\w+: (?!Exception|Throwable|any|unknown)|catch ?\(\w+Exception\)",
    0,
)
DOES_NOTHING = any_of(
    r"(?:pass|continue|nil|null|\.\.\.|end|[})]*"
    r"|(?:return|\w+ =)(?: (?:None|nil|null|undefined|default|[tT]rue|[fF]alse|[-\d.]+|\[\]|\{\}|\"~*\"|\w+))?);?",
    r"(?:print|console\.|log|puts|warn|e\.printStackTrace).*",
    flags=0,
)
PROPAGATES = Pattern(r"\berr\b|\?[;.)]|\.unwrap\(\)|\.expect\(|\btry[ !]|\bErr\(", 0)
CATCHES = (
    "suppress(Exception",
    "suppress(BaseException",
    " rescue nil",
    " rescue false",
    " rescue 0",
    ".getOrNull()",
    ".catch(() =>",
)
"""These drop any error of the code that they are put on."""
DISCARDS = (", _ =", ", _ :=", "_ = ", ".unwrap_or_default()", ".unwrap_or(0", ".unwrap_or(false", ".ok();", "try? ")
"""These drop an error only where they take the place of passing it on."""
OPENS_TRIAL = ("try", "begin", "do {", "def ")
NAMES_ERROR = ("if os.Is", "if errors.Is(err", "if errors.As(err")
CUES = Pattern(r"catch|except|rescue|recover|err|suppress|_ :?=|unwrap_or|ok\(|try\?|getOrNull", 0)


def swallowed(change: Change) -> Iterator[Mark]:
    changed = (each for each in change.patches if not each.function or each.function in change.before.functions)
    for each in changed:
        if not CUES.search(f"{each.block} {each.code}"):
            continue
        if how := _discarded(each, change) or _checked_in_vain(each, change) or _handled(each, change):
            yield Mark("swallowed", each.function, how, key=if_it_goes(each.key))


def _discarded(new: Statement, change: Change) -> str | None:
    code = new.code
    if "recover()" in code or new.key == "_=err":
        return "discard"
    handles = "throw" in code or code.endswith("=> {")
    catches = [] if handles else list(filter(code.__contains__, CATCHES))
    if not catches and not any(each in code for each in DISCARDS):
        return None
    if old := change.precursor(new):
        lost = len(PROPAGATES.compiled.findall(old.code)) > len(PROPAGATES.compiled.findall(code))
        return "discard" if lost or any(each not in old.code for each in catches) else None
    return "discard" if catches and any(map(change.was_there, change.after.body(new))) else None


def _checked_in_vain(new: Statement, change: Change) -> str | None:
    """In Go an error is a value: it is checked, and then nothing is made of it."""
    if new.key == "returnnil" and any(each in new.block for each in NAMES_ERROR):
        return "narrow"
    if "err != nil" not in new.block or not new.key.endswith(("nil", "continue")):
        return None
    passed_on = (each for each in change.gone if each.key.startswith("return") and "err" in each.key.lower())
    return "discard" if any(each.function == new.function for each in passed_on) else None


def _handled(new: Statement, change: Change) -> str | None:
    """A handler that does nothing, where there was none, a narrower one, or one that raised."""
    raised = HANDLER.search(new.block) and any(each.code.startswith(("raise", "throw")) for each in change.gone)
    handler = new.parents[-1] if raised else new
    if not (found := HANDLER.search(handler.code)) or not any(map(change.was_there, _tried(handler, change))):
        return None
    if not raised and any(HANDLER.search(each.code) and not NARROW.search(each.code) for each in change.gone):
        return None
    rest = handler.code[found.end() :]
    inline = rest.partition("{" if "{" in rest else ":")[2].strip(" }")
    return _what_it_does(handler, [inline, *(each.code for each in change.after.body(handler))])


def _what_it_does(handler: Statement, body: list[str]) -> str | None:
    if not all(map(DOES_NOTHING.fullmatch, body)):
        return None
    empty = not any(each.startswith("return ") or " = " in each for each in body)
    if not NARROW.search(handler.code):
        return "empty" if empty else "default"
    return "skips" if any("continue" in each for each in body) else "narrow" if empty else None


def _tried(handler: Statement, change: Change) -> list[Statement]:
    """The statements whose errors it catches: those since its block was opened, or as many as a fragment shows."""
    tried = []
    for each in change.after.statements[change.after.places[handler] :: -1][:100]:
        opens = each.indent <= handler.indent and each.code.startswith(OPENS_TRIAL)
        # A line that only opens or closes the block is the same in old code and new.
        if not (opens or HANDLER.search(each.code)) or "(" in each.code.partition("catch")[0]:
            tried.append(each)
        if opens or "try {" in each.code:
            break
    return tried
