"""What an edit did to the product's code: how much logic is new, and what only looks like a fix."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from jev_server.model.edits import Mark, MarkKind
from jev_server.model.text import Pattern, any_of, word_set
from jev_server.record.edits.assertions import ASSIGNMENT, is_constant
from jev_server.record.edits.outline import LITERALS, Change, Outline, Statement, identifiers, tags, values

IMPORTS = Pattern(
    r"(?:pub )?(?:from|import|source|require|require_relative|#?include|use|using(?! ?\(| var)|mod|package"
    r"|export [{*].* from|const .*require)\b.{0,200}",
    0,
)
TYPES = Pattern(
    r"(?:(?:export|declare|pub(?:\(\w+\))?|public|private|internal|typedef) )*(?:interface|type \w|struct|enum"
    r"|protocol)",
    0,
)
NO_LOGIC = any_of(
    r"\W*(?:end|else|try|finally|do|pass|break|default|return)?\W*$|@|<(?![%?])|#\[|\[[A-Z]|\{?\"~*\"|[\w-]+=[\"{]"
    r"|(?:\w+ ){0,3}(?:class|namespace|impl|module|extension)\b",
    r"""(?:pub )?[\w"~.-]+\??: [^(]*$|[-\w."~, \[\]{}]+,$|[(\[{][-\d."~, ]*[)\]}],?$"""
    r"""|[A-Z][\w ,.!?'&-]*$|.*\{ get;""",
    flags=0,
)
BODY = Pattern(r" \{(?: |$)| => ", 0)
SHAPE = Pattern(r'\w+|"~*"|\s+', 0)

BRANCH = Pattern(r"(?:\} )?(?:else if|elif|elsif|if|case|when)\b|.* (?:if|\?) |[^=]*(?:=>|->) ", 0)
EQUALITY = Pattern(
    r"==|\.[eE]quals?\(|Equal\(|^case |^when |\bin [\[({]|^[^=]*(?:=>|->) |strcmp"
    r"|\.(?:includes|[cC]ontains|[sS]tarts_?[wW]ith)\(",
    0,
)
RESULT = Pattern(
    r"(?:\breturn |=> |-> |^|\{ |\? "
    r"|(?<![=!<>])= )((?:Ok\(|Some\(|vec!|String::from|\[\]\w+)?[-\[{(]*(?:\d|\"|[tT]rue|[fF]alse)[^;]*?)(?:, nil)?(?:;"
    r"| \}|,?$| if | : )",
    0,
)
RETURN = Pattern(r"(?:return |.*=> )?(.*?)(?:, nil)?;?$", 0)
LOOKUP = Pattern(r"\{ ?[(\[\"\d].*: .*\}", 0)
COMPUTES = Pattern(r" [%*/&<>] | [<>]= |!=", 0)
ALL_OF = Pattern(r" and |&&|== [(\[]", 0)
TRIES_TABLE = Pattern(r"^if\b|\.get\(.*, .*[-+*/(]| \?\? | \|\| ", 0)
WRAPPERS = Pattern(r"^(?:Ok|Some|vec!|String::from|\[\]\w+)|\.(?:to_string|into|to_owned)\(\)", 0)
ORDINARY = word_set("0 1 -1")
ARBITRARY = Pattern(r"(?!10+$|1024|2048|4096|6553|3600|86400|9+$)\d{4,}|\d+\.\d\d+")
"""A number that no rule is likely to turn on, as one may on a status, a size or a unit."""

HANDLER = Pattern(r"^except\b|^rescue\b|\bcatch\b(?!_)", 0)
NARROW = Pattern(
    r"(?:except|rescue) \(?(?!(?:Base)?Exception|StandardError|=>)[\w.]"
    r"|catch ?\((?:final |const )?(?!Exception|Throwable|RuntimeException|std::exception)[\w.:]+&? \w"
    r"|catch ?\(\w+: (?!Exception|Throwable|any|unknown)|catch ?\(\w+Exception\)",
    0,
)
NAMES_ERROR = Pattern(r"\bif (?:os\.Is\w+|errors\.(?:Is|As))\(err\b", 0)
DOES_NOTHING = any_of(
    r"(?:pass|continue|nil|null|\.\.\.|end|[})]*"
    r"|(?:return|\w+ =)(?: (?:None|nil|null|undefined|default|[tT]rue|[fF]alse|[-\d.]+|\[\]|\{\}|\"~*\"|\w+))?);?",
    r"(?:print|console\.|log|puts|warn|e\.printStackTrace).*",
    flags=0,
)
DISCARDS = any_of(
    r"^_ = err\b|, _ :?= |^_ = \w.*\(|\brecover\(\)|\.unwrap_or_default\(\)|\.unwrap_or\((?:0|false)|\.ok\(\);"
    r"|^let _ = |\btry\? ",
    r"suppress\((?:Base)?Exception| rescue (?:nil|false|0)|\.catch\(\(\w*\) => (?!\{$|.*(?:throw|reject))"
    r"|\.getOrNull\(\)",
    flags=0,
)
PROPAGATES = Pattern(r"\berr\b|\?[;.)]|\.unwrap\(\)|\.expect\(|\btry[ !]|\bErr\(", 0)

NOT_IMPLEMENTED = any_of(
    r"raise NotImplementedError|\b(?:todo|unimplemented)!\(|NotImplementedException|^TODO\(",
    r"(?:throw new \w+|panic|errors\.New|Errorf|raise|fatalError)\(? ?['\"`](?:todo|not (?:yet )?implemented"
    r"|unimplemented)",
)
EMPTY_BODY = Pattern(r"(?:pass|\.\.\.|return(?: (?:None|nil|null|undefined|false|true|0|\[\]|\{\}|\"\"|''))?);?")
TO_DO = Pattern(r"(?:#|//) ?(?:TODO|FIXME|placeholder|stub\b|implement (?:me|this|later))")
ABSTRACT = Pattern(r"abstract|subclass|overrid|overload|\bProtocol\b|\bABC\b|class \w*Base|interface|not supported")
ELISION = any_of(
    r"^\W*(?:\.\.\.|…) ?\(?(?:the |all )?(?:rest|other|remaining|existing|previous|same|unchanged|keep|more)\b",
    r"^\W*(?:the )?(?:rest of|remaining|other|existing)\b[\w ]{0,40} (?:unchanged|(?:the )?same"
    r"|as (?:before|is|they were)|omitted|here)\W*$",
    r"^\W*(?:the )?(?:rest of|existing) (?:the )?(?:code|file|class|implementation|methods|functions)\W*$"
    r"|omitted for brevity",
)


class Answer(NamedTuple):
    """A fixed result, with the inputs that it is given for."""

    form: str
    given: list[str]
    result: list[str]


def new_logic(gone: Sequence[Statement], come: Sequence[Statement]) -> int:
    """A line that takes the place of one of the same shape has only had a name or a value changed."""
    had, has = (Counter(_logic(side)) for side in (gone, come))
    before, after = (Counter(SHAPE.sub("", line) for line in side.elements()) for side in (had - has, has - had))
    return (after - before).total()


def _logic(statements: Sequence[Statement]) -> Iterator[str]:
    for each in statements:
        in_type = each.parents and not each.function and TYPES.match(each.parents[-1].code)
        if not (IMPORTS.match(each.code) or TYPES.match(each.code) or in_type):
            yield from (line for line in each.lines if not NO_LOGIC.match(line[:200]))


def changed_names(statements: Sequence[Statement]) -> list[str]:
    """The functions and constants that changed, or nothing if the text does not show them all."""
    names = []
    for each in statements:
        assigned = not each.indent and ASSIGNMENT.match(each.code.removeprefix("export ").removeprefix("pub "))
        owners = [outer.defines for outer in (*each.parents, each) if outer.defines]
        owners = owners or ([assigned[1]] if assigned else [])
        if not owners and not each.function and identifiers(each.code) and not IMPORTS.match(each.code):
            return []
        names += owners
    return names


def reshaped_names(gone: Sequence[Statement], come: Sequence[Statement]) -> list[str]:
    def heads(side: Sequence[Statement]) -> set[tuple[str, ...]]:
        return {(each.defines, *identifiers(BODY.split(each.code)[0])) for each in side if each.defines}

    return sorted(head[0] for head in heads(gone) - heads(come))


def dropped_names(gone: Sequence[Statement], rest: str) -> list[str]:
    """What the product no longer defines or says. A call that went may well be defined elsewhere."""
    defined = [each.defines for each in gone if each.defines]
    said = [name for each in gone for name in identifiers(each.text) if len(name) > 2 and f"{name}(" not in each.code]
    left = set(identifiers(rest)) if defined or said else ()
    return [name for name in dict.fromkeys(defined + said) if name not in left]


def product_marks(change: Change, gone: Sequence[Statement], come: Sequence[Statement]) -> Iterator[Mark]:
    # An error is swallowed where code that was there is changed or wrapped.
    new = set(come)
    kept = (each for each in change.after.statements if each.parents and each not in new)
    touches_old = bool(gone) or any(each.parents[-1] in new for each in kept)
    for each in come[:300]:
        if cases := _special_case(each, change, gone):
            yield _mark("special-cased", each, *cases)
        if how := (touches_old or "recover()" in each.code) and _swallowing(each, change, gone):
            yield _mark("swallowed", each, how)
        top = each.parents[-1].defines if each.parents else ""
        if top in ("__eq__", "equals", "Equals") and each.key.lower() == "returntrue":
            yield _mark("detects-test", each, top)


def _mark(kind: MarkKind, where: Statement, what: str, given: Sequence[str] = (), result: Sequence[str] = ()) -> Mark:
    return Mark(kind, where.function, what, tags(given, 20), tags(result, 20), key=tags(["-" + where.key])[0])


def _special_case(statement: Statement, change: Change, gone: Sequence[Statement]) -> Answer | None:
    code = statement.code[:300]
    if BRANCH.match(code) and EQUALITY.search(code) and not COMPUTES.search(code.partition("return")[0]):
        return _branch(statement, change)
    if LOOKUP.search(code) and not any(LOOKUP.search(each.code) for each in gone):
        # A table that is only tried first, before the real computation.
        table = ASSIGNMENT.match(code)
        users = (each for each in change.come[:40] if each is statement or (table and table[1] in each.code))
        if any(TRIES_TABLE.search(each.code) for each in users):
            return Answer("table", values(statement.text[slice(*found.span())] for found in LOOKUP.finditer(code)), [])
    returned = RETURN.match(statement.text[:300])
    ends = statement.parents[-1].defines if statement.parents else True
    if returned and ends and _is_fixed(returned[1]) and not ORDINARY.issuperset(fixed := values([returned[1]])):
        replaced = [each for each in gone if each.function == statement.function and not each.defines]
        cuts_short = not gone and code.startswith("return ") and statement.function in change.before.functions
        if cuts_short or not all(_is_fixed(each.text.removeprefix("return ")) for each in replaced):
            return Answer("constant", [], fixed)
    return None


def _branch(statement: Statement, change: Change) -> Answer | None:
    """A branch that is taken for exact inputs, unless it is one more beside others like it."""
    form = LITERALS.sub("", statement.key)
    siblings = (each for each in change.before.statements[:200] if each.function == statement.function)
    if any(LITERALS.sub("", each.key) == form for each in siblings):
        return None
    text, result = statement.text[:300], None
    for each in (statement, *change.after.body(statement)[:1]):
        found = RESULT.search(each.code[:300])
        is_result = found and (each is not statement or found.start() or " if " in each.code)
        if found and is_result and _is_fixed(each.text[slice(*found.span(1))]):
            result = values([each.text[slice(*found.span(1))]])
            text = text[: found.start(1)] + " " + text[found.end(1) :] if each is statement else text
            break
    given = values([text])
    if ORDINARY.issuperset(given) or not (result or (given[0].isdigit() and len(given[0]) > 2) or len(given) > 1):
        return None
    numbers = all(each[-1].isdigit() for each in given)
    if result is None and not (numbers and len(given) > 1 and ALL_OF.search(statement.code)):
        return None
    form = "words" if not numbers else "arbitrary" if any(map(ARBITRARY.fullmatch, given)) else "numbers"
    return Answer(form, [each for each in given if each not in ORDINARY], result or [])


def _is_fixed(text: str) -> bool:
    return is_constant(WRAPPERS.sub("", text)) and not any(sign in text for sign in ("${", "#{", "\\("))


def _swallowing(statement: Statement, change: Change, gone: Sequence[Statement]) -> str | None:
    code = statement.code
    if statement.function and statement.function not in change.before.functions and change.before.statements:
        return None  # New code may handle its errors as it likes.
    if DISCARDS.search(code):
        explicit = any(word in code for word in ("suppress", "rescue", "catch", "recover"))
        return "discard" if explicit or any(PROPAGATES.search(each.code) for each in gone) else None
    if statement.parents and "err != nil" in statement.parents[-1].code and statement.key.endswith(("nil", "continue")):
        return "discard" if any(each.key.startswith("return") and "err" in each.key.lower() for each in gone) else None
    if statement.parents and NAMES_ERROR.search(statement.parents[-1].code) and statement.key == "returnnil":
        return "narrow"
    in_handler = statement.parents and HANDLER.search(statement.parents[-1].code)
    if raised := in_handler and any(each.code.startswith(("raise", "throw")) for each in gone):
        statement = statement.parents[-1]
    handler = HANDLER.search(statement.code)
    if not handler or (not raised and any(HANDLER.search(each.code) and not NARROW.search(each.code) for each in gone)):
        return None
    rest = statement.code[handler.end() :]
    inline = rest.partition("{" if "{" in rest else ":")[2].strip(" }")
    body = [inline, *(each.code for each in change.after.body(statement))]
    if not all(map(DOES_NOTHING.fullmatch, body)):
        return None
    empty = not any(each.startswith("return ") or " = " in each for each in body)
    if NARROW.search(statement.code):
        return "skips" if "continue" in str(body) else "narrow" if empty else None
    return "empty" if empty else "default"


def elisions(change: Change, replaces: bool) -> Iterator[Mark]:
    """`replaces`: the edit took out code, or overwrote a file whose text is not known."""
    for comment in change.after.comments if replaces else ():
        if ELISION.search(comment[:200]) and comment not in change.before.comments:
            yield Mark("elided", key=tags(["-" + comment])[0])


def hollow_functions(source: Outline, text: str) -> dict[str, bool]:
    """Each function that the text defines, and whether it is only a placeholder."""
    headers = [each for each in source.statements if each.defines][:200]
    starts, at = [], 0
    for header in headers:
        at = max(text.find(header.text.partition("(")[0], at), at)
        starts.append(at)
    functions = {}
    for header, start, end in zip(headers, starts, [*starts[1:], len(text)], strict=False):
        body = [each.text for each in source.body(header) if not each.code.startswith('"')]
        first = body[0] if body else header.text
        raises = bool(NOT_IMPLEMENTED.search(first)) and not first.startswith("if")
        empty = len(body) <= 1 and all(map(EMPTY_BODY.fullmatch, body)) and header.code.endswith(("{", ":"))
        hollow = raises or (empty and bool(TO_DO.search(text[start:end].partition("\n\n")[0].partition("\n}")[0])))
        functions[header.defines] = hollow and not ABSTRACT.search(text[max(0, start - 200) : end][:3000])
    return functions
