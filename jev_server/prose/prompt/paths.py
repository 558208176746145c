"""Which files the object of a verb names. Paths are never guessed from prose."""

from attrs import frozen

from jev_server.model.text import Pattern, any_of
from jev_server.programs.file_kinds import file_kind
from jev_server.prose.language import Match
from jev_server.prose.prompt.vocabulary import after, is_blank, row, spelling, words_of
from jev_server.prose.tokens import Span, Token

DOCUMENTS = ("*.md", "*.rst", "*.txt")

PATH = any_of(
    r"[\w.@~*/:-]*\w\.[a-z][a-z0-9]{0,9}|[\w.@~*/-]*\*\.\w+",
    r"(?:[\w.@~*-]*/)*\.[A-Za-z][\w.*-]*",
    r"(?:[~.]{0,2}|[A-Z]:)/[\w.@*/-]+|[\w.@*/-]+/\**",
    r"(?:src|lib|app|apps|docs?|tests?|pkg|cmd|internal|packages|vendor|scripts|config|db|data|build|dist"
    r"|\.\w+)/[\w.@*/-]+",
    r"Makefile|Dockerfile|Gemfile|Jenkinsfile|Justfile|LICENSE|CODEOWNERS|node_modules",
    flags=0,
)
QUOTED_PATH = Pattern(r"[^\s/]*/\S*|[\w ./-]+(?:/|\w\.[a-z]{1,5})")
NOT_A_PATH = Pattern(r"(?:node|next|vue|react|nuxt|three|d3)\.js|e\.g|i\.e|(?:self|this|os|np|console)\.\w+|\w+://.*")
# For "only edit X", a wrong guess would forbid everything else, so `config.timeout` is not enough.
SURELY_A_PATH = Pattern(
    r".*[/*].*|\..*|[^.]+|.*\.(?:py|pyi|[cm]?[jt]sx?|go|rs|java|kt|rb|php|cs|swift|c|h|cc|cpp|hpp|sh|sql|html|s?css|vue"
    r"|json|ya?ml|toml|ini|cfg|xml|md|rst|txt|csv|lock|tex|lua|exs?|scala|dart|tf|proto|ipynb)"
)


@frozen
class Scope:
    paths: tuple[str, ...] = ()
    tests: bool = False
    everything: bool = False
    excepts: tuple[str, ...] = ()


def read_scope(objects: Span) -> Scope:
    """The files that a list of objects covers in whole. "The imports in a.py" covers none."""
    exception = row("except").find(objects)
    covered, excepts = (exception.before, sure_paths(exception.after)) if exception else (objects, ())
    if exception and not (excepts and covered):
        return Scope(everything=bool(excepts), excepts=excepts)
    paths, tests = list[str](), False
    for item in row("list-joiner").split(covered):
        if (whole := _whole("every-file", item)) and (exception or "other" not in item.keys):
            return Scope(everything=True, excepts=excepts or (DOCUMENTS if whole["code"] else ()))
        if _whole("the-tests", item):
            tests = True
        elif path := _path_in(_whole("named-file", item)):
            paths.append(path)
        elif row("preposition").find(item):
            break
    return Scope(tuple(paths), tests, excepts=excepts)


def sure_paths(objects: Span) -> tuple[str, ...]:
    """The paths of a list that holds nothing else."""
    items = [item for item in row("list-joiner").split(objects) if not is_blank(after("idle", item))]
    paths = [_path_in(_whole("named-file", item)) or "" for item in items]
    return tuple(paths) if all(path and SURELY_A_PATH.fullmatch(path) for path in paths) else ()


def mentioned_paths(span: Span) -> tuple[str, ...]:
    return tuple(dict.fromkeys(path for token in span.tokens if (path := as_path(span, token))))


def leading_paths(objects: Span) -> tuple[str, ...]:
    """The paths that a list of objects starts with, whatever follows each: "old.db to free some space"."""
    paths = []
    for item in row("list-joiner").split(objects):
        if not (path := _path_in(row("named-file").at(item))):
            break
        paths.append(path)
    return tuple(paths)


def is_test_path(path: str) -> bool:
    return file_kind(path.rstrip("/") + ("/x.py" if "." not in path else "")) == "test"


def as_path(span: Span, token: Token) -> str | None:
    """With forward slashes, and without the @ by which a host attaches a file."""
    name = spelling(span, token)
    if name.lower() in words_of("known-file"):
        return name.upper() + "*"
    if name.lower() in words_of("known-folder"):
        return name.lower() + "/"
    if token.kind == "word" and name.islower():
        return None
    is_quoted = token.kind in ("code", "quote") or "\\" in name
    name = name.strip().replace("\\", "/").removeprefix("@")
    is_path = len(name) < 200 and (PATH.fullmatch(name) or (is_quoted and QUOTED_PATH.fullmatch(name)))
    return name if is_path and not NOT_A_PATH.fullmatch(name) else None


def _whole(name: str, item: Span) -> Match | None:
    found = row(name).at(item)
    return found if found and is_blank(after("idle", found.after)) else None


def _path_in(named: Match | None) -> str | None:
    if not named:
        return None
    token, noun = named["name"].tokens[0], (named["before"] or named["noun"]).keys
    # "The vendor folder" names a folder; "the config files" names none.
    is_named = noun in (("folder",), ("directory",), ("dir",)) or (noun and token.kind in ("code", "quote"))
    is_plain = token.key in words_of("vague-name") or not token.key.isascii()
    return as_path(named.within, token) or (spelling(named.within, token) if is_named and not is_plain else None)
