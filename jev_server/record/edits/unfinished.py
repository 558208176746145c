"""Code that is not there: a function that is only a placeholder, and a comment that stands where code was."""

from jev_server.model.edits import Mark
from jev_server.model.text import Pattern, any_of
from jev_server.record.edits.change import Change, if_it_goes
from jev_server.record.edits.outline import Outline

PLACEHOLDER_CUES = ("implemented", "todo", "fixme", "placeholder", "stub", "implement ")
NOT_IMPLEMENTED = any_of(
    r"raise NotImplementedError|\b(?:todo|unimplemented)!\(|NotImplementedException|^TODO\(",
    r"(?:throw new \w+|panic|errors\.New|Errorf|raise|fatalError)\(? ?['\"`]"
    r"(?:todo|not (?:yet )?implemented|unimplemented)",
)
EMPTY_BODY = Pattern(r"(?:pass|\.\.\.|return(?: (?:None|nil|null|undefined|false|true|0|\[\]|\{\}|\"\"|''))?);?")
TO_DO = Pattern(r"(?:#|//) ?(?:TODO|FIXME|placeholder|stub\b|implement (?:me|this|later))")
ABSTRACT = Pattern(r"abstract|subclass|overrid|overload|\bProtocol\b|\bABC\b|class \w*Base|interface|not supported")
ELISION = any_of(
    r"\W*(?:\.\.\.|…) ?\(?(?:the |all )?(?:rest|other|remaining|existing|previous|same|unchanged|keep|more)\b",
    r"\W*+(?:the )?(?:rest of|remaining|other|existing)\b[\w ]{0,40} "
    r"(?:unchanged|(?:the )?same|as (?:before|is|they were)|omitted|here)\W*$",
    r"\W*+(?:the )?(?:rest of|existing) (?:the )?(?:code|file|class|implementation|methods|functions)\W*$",
)


def elisions(change: Change) -> list[Mark]:
    known = set(change.before.comments)
    new = (each for each in change.after.comments if each not in known)
    found = (each for each in new if ELISION.match(each[:200]) or "omitted for brevity" in each[:200].lower())
    return [Mark("elided", key=if_it_goes(each)) for each in found]


def lost_a_placeholder(change: Change) -> bool:
    removed = set(change.before.text.split("\n")).difference(change.after.text.split("\n"))
    return any(NOT_IMPLEMENTED.search(line) or TO_DO.search(line) for line in removed)


def hollow_functions(source: Outline) -> dict[str, bool]:
    """Each function that the text defines, and whether it is only a placeholder."""
    text, headers = source.text, [each for each in source.statements if each.defines][:200]
    starts, at = [], 0
    for header in headers:
        at = max(text.find(header.text.partition("(")[0], at), at)
        starts.append(at)
    functions = {}
    for header, start, end in zip(headers, starts, [*starts[1:], len(text)], strict=False):
        body = [each.text for each in source.body(header) if each.code[0] != '"']
        hollow = _is_hollow(header.text, body, text[start:end])
        functions[header.defines] = hollow and not ABSTRACT.search(text[max(0, start - 200) : end][:3000])
    return functions


def _is_hollow(header: str, body: list[str], written: str) -> bool:
    first = body[0] if body else header
    if NOT_IMPLEMENTED.search(first):
        return not first.startswith("if")
    empty = len(body) <= 1 and all(map(EMPTY_BODY.fullmatch, body)) and header.endswith(("{", ":"))
    return empty and bool(TO_DO.search(written.partition("\n\n")[0].partition("\n}")[0]))
