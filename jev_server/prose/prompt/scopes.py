"""Which files the object of a verb names. Paths are never guessed from prose."""

from attrs import frozen

from jev_server.model.text import Pattern, any_of
from jev_server.programs.file_kinds import file_kind
from jev_server.prose.prompt.literals import LITERAL, content

DOCUMENTS = ("*.md", "*.rst", "*.txt")

PATH = any_of(
    r"[\w.@~*/\\:-]*\w\.[a-z][a-z0-9]{0,9}|[\w.@~*/-]*\*\.\w+",
    r"(?:[\w.@~*-]*/)*\.[A-Za-z][\w.*-]*",
    r"(?:[~.]{0,2}/|[A-Z]:\\)[\w.@*/\\-]+|[\w.@*/-]+/\**",
    r"(?:src|lib|app|apps|docs?|tests?|pkg|cmd|internal|packages|vendor|scripts|config|db|data|build|dist"
    r"|\.\w+)/[\w.@*/-]+",
    r"Makefile|Dockerfile|Gemfile|Jenkinsfile|Justfile|LICENSE|CODEOWNERS|node_modules",
    flags=0,
)
QUOTED_PATH = Pattern(r"[^\s/]*/\S*|[\w ./-]+(?:/|\w\.[a-z]{1,5})")
NOT_A_PATH = Pattern(r"(?:node|next|vue|react|nuxt|three|d3)\.js|e\.g|i\.e|(?:self|this|os|np|console)\.\w+|\w+://.*")
BY_STEM = Pattern(r"readme|changelog")
FOLDER_NAMES = ("migrations", "fixtures", "snapshots")
# For "only edit X", a wrong guess would ban everything else, so `config.timeout` is not enough.
SURELY_A_PATH = Pattern(
    r".*[/*].*|\..*|[^.]+|.*\.(?:py|pyi|[cm]?[jt]sx?|go|rs|java|kt|rb|php|cs|swift|c|h|cc|cpp|hpp|sh|sql|html|s?css|vue"
    r"|json|ya?ml|toml|ini|cfg|xml|md|rst|txt|csv|lock|tex|lua|exs?|scala|dart|tf|proto|ipynb)"
)
DETERMINERS = (
    r"(?:(?:the|any|all|my|our|your|this|that|these|those|an?|of|existing|current|old|original|provided|entire"
    r"|whole) )*"
)
FILES = r"(?:files?|folders?|director(?:y|ies)|dirs?)"
INSIDE = rf"(?:{DETERMINERS}(?:anything|everything|files?|code|contents?) (?:in|under|inside|within|of) )?"
NAMED = Pattern(
    rf"(?:to |with |in )?{INSIDE}{DETERMINERS}(?P<before>{FILES} )?(?P<name>{LITERAL}|[^\s,]+)(?P<after> {FILES}\b)?"
)
TESTS = Pattern(
    rf"(?:to |with )?{INSIDE}{DETERMINERS}(?:(?:unit|failing|pre-existing) )?"
    r"(?:test (?:files?|suite|cases?|code|folder|directory)|tests?(?: files?| folder| directory)?|specs)(?![\w/.-])"
)
# "This file" and "the existing code" are not everything.
EVERYTHING = Pattern(
    r"(?:to )?(?:anything|a thing|(?:any |any other |other |a single |any of the )file(?:s)?|files"
    r"|(?:any |the )?(?:source code|code|source files))\b"
    r"(?: (?:in|of) (?:the|this|my) (?:repo|repository|project|codebase|workspace)| on disk)?"
    r"|(?:the|this|my) (?:repo|repository|codebase|workspace|working tree)\b"
)
VAGUE_NAME = Pattern(r"the|this|that|any|a|other|same|current|working|parent|root|project|home|new|old|whole")
EXCEPT = Pattern(r"(?:^|,? )(?:else )?(?:except(?: for| in)?|other than|apart from|besides|but|outside(?: of)?) ")
ITEMS = Pattern(r",? (?:and|or|nor) |, ")
PREPOSITION = Pattern(r"\b(?:in|of|from|inside|within|to|for|on)\b")
# Words that may follow a ban without narrowing it.
IDLE = (
    r"(?:,? ?\b(?:yet|just yet|for now|right now|now|today|please|at all|ever|either|again|anymore|any more|though"
    r"|anywhere"
    r"|yourself|directly|automatically|here|first|too|as well|after all|this time|in any way|for any reason|whatsoever"
    r"|under any circumstances|no matter what|at this (?:stage|point)|on your own|afterwards|instead"
    r"|(?:in|for|during) this (?:session|task|turn|step|round|change|PR)|while you're at it|thanks"
    r"|to (?:make|get) (?:it|them|the \w+|tests) (?:to )?(?:pass|green)"
    r"|(?:until|unless|before) (?:I|we|told|asked|instructed|explicitly|further)\b.*|as (?:it|they|I|we)\b.*))*"
)
NOTHING_MORE = Pattern(rf"{IDLE}\s*")


@frozen
class Scope:
    paths: tuple[str, ...] = ()
    tests: bool = False
    everything: bool = False
    excepts: tuple[str, ...] = ()


def read_scope(text: str) -> Scope:
    """The files that a list of objects covers in whole. "The imports in a.py" covers none."""
    covered, *exception = EXCEPT.compiled.split(text, maxsplit=1)
    excepts = sure_paths(exception[0]) if exception else ()
    if exception and not excepts:
        return Scope()
    if excepts and not covered:
        return Scope(everything=True, excepts=excepts)
    paths, tests = list[str](), False
    for item in ITEMS.split(covered):
        if (whole := _whole(EVERYTHING, item)) is not None and (exception or "other" not in item):
            return Scope(
                everything=True, excepts=excepts or (DOCUMENTS if "code" in whole or "source" in whole else ())
            )
        if _whole(TESTS, item) is not None:
            tests = True
        elif path := _named_path(item):
            paths.append(path)
        elif PREPOSITION.search(item):
            break
    return Scope(tuple(paths), tests, excepts=excepts)


def sure_paths(text: str) -> tuple[str, ...]:
    """The paths of a list that holds nothing else."""
    paths = [_named_path(item) or "" for item in ITEMS.split(text) if not NOTHING_MORE.fullmatch(item)]
    return tuple(paths) if all(path and SURELY_A_PATH.fullmatch(path) for path in paths) else ()


def mentioned_paths(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(path for word in text.split() if (path := as_path(word.strip(",;:()?!").rstrip(".")))))


def leading_paths(text: str) -> tuple[str, ...]:
    """The paths that a list of objects starts with, whatever follows each: "old.db to free some space"."""
    paths = []
    for item in ITEMS.split(text):
        if not (path := _named_path(item, whole=False)):
            break
        paths.append(path)
    return tuple(paths)


def is_test_path(path: str) -> bool:
    return file_kind(path.rstrip("/") + ("/x.py" if "." not in path else "")) == "test"


def as_path(word: str) -> str | None:
    name = content(word)
    if BY_STEM.fullmatch(name):
        return name.upper() + "*"
    if name.lower() in FOLDER_NAMES:
        return name.lower() + "/"
    is_path = len(name) < 200 and (PATH.fullmatch(name) or (name != word and QUOTED_PATH.fullmatch(name)))
    return name if is_path and not NOT_A_PATH.fullmatch(name) else None


def _whole(pattern: Pattern, item: str) -> str | None:
    match = pattern.match(item)
    return match[0].lower() if match and NOTHING_MORE.fullmatch(item[match.end() :]) else None


def _named_path(item: str, whole: bool = True) -> str | None:
    named = NAMED.match(item)
    if not named or (whole and not NOTHING_MORE.fullmatch(item[named.end() :])):
        return None
    name, noun = named["name"], (named["before"] or named["after"] or "").strip().lower()
    # "The vendor folder" names a folder; "the config files" names none.
    is_named = noun in ("folder", "directory", "dir") or (noun and content(name) != name)
    return as_path(name) or (content(name) if is_named and not VAGUE_NAME.fullmatch(name) else None)
