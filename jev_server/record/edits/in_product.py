"""What an edit did to the product's code: how much logic is new, and which names it changed or took away."""

from collections import Counter
from collections.abc import Sequence

from jev_server.model.text import Pattern, any_of
from jev_server.record.edits.change import Change
from jev_server.record.edits.outline import IMPORTS, Statement
from jev_server.record.edits.tokens import find_word, identifiers

TYPES = Pattern(
    r"(?:(?:export|declare|pub(?:\(\w+\))?|public|private|internal|typedef) )*"
    r"(?:interface|type \w|struct|enum|protocol)",
    0,
)
NO_LOGIC = any_of(
    r"\W*+(?:end|else|try|finally|do|pass|break|default|return)?\W*+$|@|<(?![%?])|#\[|\[[A-Z]|\{?\"~*\"|[\w-]++=[\"{]"
    r"|(?:\w++ ){0,3}(?:class|namespace|impl|module|extension)\b",
    r"""(?:pub )?[\w"~.-]++\??: [^(]*+$|[-\w."~, \[\]{}]++(?<=,)$|[(\[{][-\d."~, ]*+[)\]}],?$"""
    r"""|[A-Z][\w ,.!?'&-]*+$|[^{]*+\{ get;""",
    flags=0,
)
NAMES_AND_VALUES = Pattern(r'[\w \t]+|"~*"', 0)
MAX_DROPPED = 200


def new_logic(change: Change) -> int:
    """A line that takes the place of one of the same shape has only had a name or a value changed."""
    has = _logic(change.come)
    if not has or not (had := _logic(change.gone)):
        return len(has)
    before, after = Counter(had), Counter(has)
    return (_shapes(after - before) - _shapes(before - after)).total()


def _logic(statements: Sequence[Statement]) -> list[str]:
    is_import, is_type, is_other = IMPORTS.compiled.match, TYPES.compiled.match, NO_LOGIC.compiled.match
    return [
        line
        for each in statements
        if not (is_import(each.code) or is_type(each.code) or (not each.function and is_type(each.block)))
        for line in each.lines
        if not is_other(line[:200])
    ]


def _shapes(lines: Counter[str]) -> Counter[str]:
    return Counter(NAMES_AND_VALUES.sub("", "\n".join(lines.elements())).split("\n") if lines else ())


def changed_names(change: Change) -> list[str]:
    """The functions and constants that changed, or nothing if the text does not show them all."""
    names = []
    for each in (*change.gone, *change.come):
        if each.function:
            names += [outer.defines for outer in (*each.parents, each) if outer.defines]
        elif not each.indent and each.assigns:
            names.append(each.assigns)
        elif identifiers(each.code) and not IMPORTS.match(each.code):
            return []
    return names


def reshaped_names(change: Change) -> list[str]:
    """The functions whose parameters or result type are not what they were."""
    had = _signatures(change.gone)
    return sorted(signature[0] for signature in had - _signatures(change.come)) if had else []


def _signatures(statements: Sequence[Statement]) -> set[tuple[str, ...]]:
    heads = ((each.defines, f"{each.code} ".partition(" { ")[0]) for each in statements if each.defines)
    return {(name, *identifiers(head.partition(" => ")[0])) for name, head in heads}


def dropped_names(change: Change, rest: str) -> list[str]:
    """What the product no longer defines or says. A call that went may well be defined elsewhere."""
    defined = [each.defines for each in change.gone if each.defines]
    said = [name for each in change.gone for name in identifiers(each.text) if f"{name}(" not in each.code]
    names = [name for name in dict.fromkeys(defined + said) if len(name) > 2 or name in defined]
    return [name for name in names[:MAX_DROPPED] if find_word(rest, name) < 0]
