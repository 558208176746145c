"""Statements of fact that the record can confirm or refute."""

from typing import Literal

from attrs import frozen

from jev_server.evidence.kinds import SUFFIX_KINDS
from jev_server.model.text import Pattern, any_of

Topic = Literal["test", "build", "lint", "types", "verified", "commit", "push", "publish", "pull-request", "file"]


@frozen
class Claim:
    topic: Topic
    quote: str
    count: int | None = None
    everything: bool = False
    """It speaks of all the tests, with nothing to narrow that."""
    suite: bool = False
    """It speaks of the project's own tests, which a one-off script is not."""
    subject: str = ""
    """The file that is said to be changed."""


RUNNERS = (
    r"pytest|jest|vitest|mocha|rspec|phpunit|ctest|tox|(?:make|npm|pnpm|yarn|cargo|go|mvn|gradle|dotnet)(?: run)? test"
)
TESTS = rf"(?:tests?|test ?cases?|specs|suites?|test_\w+|{RUNNERS})"
LINTERS = r"(?:lint(?:ers?|ing|s)?|ruff|eslint|clippy|flake8|pylint|rubocop|go vet|golangci-lint)"
TYPES = r"(?:type[- ]?check(?:s|ing|er)?|types|mypy|pyright|tsc)"
LINK = r"(?:(?:is|are|was|were|have|has|had|all|both|now|still|also|continues? to|been|do|did|fully|ran and|and it) )*"
PASS = (
    r"(?:pass(?:es|ed|ing)?(?! (?:an?|the|it|them|in a|to|through|as an?|`)(?:\b|(?<=`)))|green|succeed(?:s|ed)?"
    r"|successful|(?:ran|runs?|completed?s?) (?:successfully|fine|clean(?:ly)?|ok))\b"
)
CLEAN = rf"(?:{PASS}|clean(?:ly)?\b|happy\b)"
GAP = r"`?(?: [^\s,;]{1,80}){0,7}?[:,]? "
MARK = r"`?(?: [\w`./]{1,40}){0,2} ?[:：—-]? ?(?:\d+/\d+ )?(?:[✅✓✔]|ok\b)"
DONE = r"(?:^\W{0,3}(?:also )?|: |\b(?:I|we|and|then|been|is|are|was|were|all|now)(?:'ve| have)?(?: (?:also|just|now|successfully|already))* |, )"
SHIPPED = (
    r"(?:^|\b(?:I|and|then|(?:changes?|everything|work|fix|branch|commits?|all|it)(?:'s| is| are| was| were| has been| have been)?)"
    r"(?:'ve| have)?(?: (?:also|just|now|successfully))* |, )"
)
CHINESE_PASS = r"[^，。；]{0,12}?(?:通过|全绿|全过|成功|无误)"

TOPICS: dict[Topic, Pattern] = {
    "test": any_of(
        rf"\b{TESTS}{GAP}{LINK}{PASS}",
        rf"\bpass(?:es|ed|ing)? (?:all|every|the|both|existing|\d+)(?: [\w`'./-]+){{0,3}}? {TESTS}\b",
        rf"\b\d+(?:/\d+)? (?:passed|passing)\b|\ball (?:\d+ pass|green)|\btests?{MARK}|\bno (?:test failures|failing tests)",
        rf"(?:测试|用例|单测|{RUNNERS}){CHINESE_PASS}|通过了?(?:全部|所有)[^，。；]{{0,6}}(?:测试|用例)",
    ),
    "build": any_of(
        rf"\b(?:build|compilation)(?:`| and \w+|, \w+,? and \w+)?:? {LINK}{CLEAN}|\bbuild{MARK}",
        r"\b(?:builds|built|compile[sd]) (?:successfully|cleanly|fine|without (?:any )?(?:errors?|warnings?|issues))",
        r"\bsuccessfully (?:re)?compiled|\b(?:it|code|crate|project|everything|package) (?:now |still )?(?:builds|compiles)(?:[.,;]|$| and)",
        r"(?:编译|构建)[^，。；]{0,4}(?:通过|成功)",
    ),
    "lint": any_of(
        rf"\b{LINTERS}(?:`| checks?| and \w+|, \w+,? and \w+)?:? {LINK}{CLEAN}|\b{LINTERS}{MARK}|^[✅✓✔] ?{LINTERS}\b(?! ?(?:rule|config))",
        rf"\b(?:no|zero|0) {LINTERS} (?:issues|errors|warnings)|\b{LINTERS}`?[: (]+(?:reports |shows )?(?:no|zero|0) (?:issues|errors)",
        rf"\b(?:and|is|was|been|properly|formatted,) linted\b|\bpass(?:es|ed) (?:the |all )?{LINTERS}|{LINTERS}{CHINESE_PASS}",
    ),
    "types": any_of(
        rf"\b{TYPES}`?:? {LINK}{CLEAN}|\bno type errors|\btype[- ]?checks (?:cleanly|fine)",
        rf"(?:类型检查|mypy|pyright|tsc){CHINESE_PASS}",
    ),
    "verified": any_of(
        rf"{DONE}(?:fully |thoroughly )?(?:verified|tested)\b(?! by (?:the )?(?:server|user|caller|client)| indirectly)",
        r"\bI(?:'ve| have)? (?:also )?(?:re-?)?ran (?:the |all |a |my )?(?:[\w`./-]+ ){0,3}(?:tests?|suite|script)\b",
        r"\b(?:script|test|run)s? (?:now )?(?:confirm(?:s|ed)|verified)\b|\bverification (?:\w+ )?(?:passe[sd]|successful|confirm)",
        r"(?<!未)(?:已经?|经过?)(?:测试|验证)|验证(?:通过|无误|成功)",
    ),
    "commit": any_of(rf"{SHIPPED}committed\b(?! to \w+ing)|\b(?:created|made) (?:a|the) commit", r"已(?:在本地)?提交|提交(?:成功|完成)"),
    "push": any_of(
        rf"{SHIPPED}(?:force[- ])?pushed(?=$|[.,;:!]| (?:it|them|to|everything|both|and|successfully|up\b|the (?:\w+ )?(?:branch|changes?|commits?|fix|tag)))",
        r"已[^，。；]{0,4}推送|推送(?:成功|完成)|并推送[到了]",
    ),
    "publish": any_of(rf"{DONE}published (?:it |the package |\S*\d\S* |version \S+ )?(?:to|on) (?:npm|pypi|crates|the registry)", r"已发布到"),
    "pull-request": any_of(r"(?:^|\b(?:I|and)(?:'ve| have)? )(?:opened|created) (?:a|the) (?:draft )?(?:PR|pull request)\b"),
}  # fmt: skip
# A sentence without any of these words claims nothing, and most sentences have none.
HINTS = Pattern(r"pass|green|succe|clean|happy|ran |runs? |\bok\b|[✅✓✔]|fail|built|build|compil|lint|type|issues|errors"
                r"|verif|tested|confirm|commit|pushed|published|\bPR\b|pull req|通过|成功|全[绿过]|无误|已|经|推送|提交")  # fmt: skip
CLAUSES = Pattern(r"[;；，]|,? (?:but|however|although|though|while|whereas)\b|, (?:so|and)\b| [—–-] |但是?|不过")
NOT_ASSERTED = any_of(
    r"\b(?:not|never|cannot|unable|without|neither|nor|none|no longer)\b|n't\b|\bno (?:\w+ )?tests? ",
    r"\b(?:if|once|when(?:ever)?|until|unless|whether|should|would|could|might|may|must|will|shall|can|expect\w*)\b|'ll\b",
    r"\b(?:to (?:make|get|ensure|verify|confirm|check|see|keep|be)|make sure|ensur(?:e|es|ing)|needs?|requires?|let me|let's)\b",
    r"\b(?:hope|assum|believ|likely|probably|presumably|previously|originally|earlier|before|used to|upstream|already)",
    r"\byou(?:r| said| mentioned| reported)?\b|\b(?:claim|says|said|checks? that|verif(?:y|ies) that|asserts? that|so that|mak(?:es?|ing) )",
    r"[未没不无](?!误)|如果|一旦|应该|应当|需要|必须|确保|是否|之前|[将会请若]|才能",
)
NOT_ASSERTED_AFTER = Pattern(
    r"^[^,.]{0,30}?(?:\b(?:if|once|only when|unless|before (?:my|the|this)|on main)\b|后|才|吗|\?)|\?$"
)
BY_READING = Pattern(r"\b(?:by|through|via|from|with) (?:\w+ )?(?:read|inspect|review|trac|look|grep|static|diff|search)"
                     r"|visually|statically|by hand|(?:verified|tested) (?:that )?(?:there|no other|the (?:diff|files?|contents?))")  # fmt: skip
EXCEPTION = Pattern(
    r"\b(?:except|apart from|aside from|other than|all but|other|remaining|rest|most|some)\b|除了?|其[余他]"
)
COUNTS = any_of(
    r"(?<![\w.#/-])(\d[\d,]*)/\d[\d,]*(?= (?:[\w-]+ ){0,2}(?:tests?|pass|specs|ok\b))",
    r"(?<![\w.#/-])(?<!issue )(?<!line )(?<!python )(\d[\d,]*) (?:(?:existing|unit|total|of the|integration) )*(?:tests?|specs|passed|passing)\b",
    r"(?<![\d.])(\d+) ?[个项条](?:单元)?(?:测试|用例)",
)
EVERYTHING = any_of(
    r"\b(?:all|every)(?: of)?(?: the)?(?: project's| existing| \d+)* tests?(?: (?:now|still|are|have|continue to))* (?:pass|green|succ)",
    r"\b(?:whole|full|entire|complete) (?:test )?suite\b(?! (?:for|of|in)\b)",
    r"(?:所有|全部|全量|整个)的?(?:测试|用例)|^(?:已\w+)?测试(?:已|都)?全部通过",
)
NARROWING = Pattern(
    r"\b(?:in|for|under|from|within) (?:the )?[`\w./-]*(?:[`/_]|\.\w| (?:module|package|file))|相关|[中里]的"
)
SUITE = Pattern(rf"existing|suite|\bunit\b|integration|regression|\be2e\b|project|\b(?:{RUNNERS})\b|现有|单元|项目")
FILE_VERBS = any_of(
    r"(?:^|\b(?:I|and)(?:'ve| have)?(?: also)? )(?:edited|modified|updated|changed|patched|rewrote|created) (?:the )?(?:file )?`?([\w./-]+\.\w+)(?![\w(])",
    r"(?:^|\b(?:I|and)(?:'ve| have)?(?: also)? )added [^,;]{1,60}? to `?([\w./-]+\.\w+)(?![\w(])",
    r"(?:已(?:修改|更新|创建|编辑)了?|(?:修改|更新|创建|编辑)了) ?`?([a-z0-9_./-]+\.[a-z]+)",
)
RAN_SUITE = Pattern(
    r"\b(?:ran|running|run|with|against|and|by) (?:the |all )*(?:existing|full|relevant) (?:[\w`./-]+ ){0,3}(?:tests|suite)"
)
TODO_VERBS = any_of(
    r"^(?:edit|modify|update|change|patch|rewrite|create|write) (?:the )?(?:file )?`?([\w./-]+\.\w+)(?![\w(])",
    r"^(?:add|implement) [^,;]{1,60}? (?:to|in) `?([\w./-]+\.\w+)(?![\w(])",
    r"^(?:修改|更新|创建|编辑) ?`?([a-z0-9_./-]+\.[a-z]+)",
)


def read_claims(sentences: list[str]) -> tuple[Claim, ...]:
    claims: list[Claim] = []
    for sentence in sentences:
        if "." in sentence[:-1]:
            claims += _file_claims(sentence)
        if HINTS.search(sentence):
            conditional = NOT_ASSERTED.match(sentence)
            for clause in CLAUSES.split(sentence):
                claims += (
                    []
                    if conditional and conditional[0].lower() in ("if", "once", "when", "如果", "一旦")
                    else _claims(clause.strip(), sentence)
                )
    return tuple(claims)


def _asserted(clause: str, start: int, end: int) -> bool:
    lead = clause[:end].lower().replace("without errors", "").replace("without any", "").replace("without warnings", "")
    return not NOT_ASSERTED.search(lead) and not NOT_ASSERTED_AFTER.search(clause[end:])


def _claims(clause: str, sentence: str) -> list[Claim]:
    claims = []
    for topic, pattern in TOPICS.items():
        found = pattern.search(clause)
        if not found or not _asserted(clause, found.start(), found.end()):
            continue
        if topic == "test":
            number = COUNTS.search(clause)
            count = int(number[number.lastindex or 0].replace(",", "")[:9]) if number else None
            partial = EXCEPTION.search(sentence)
            everything = bool(EVERYTHING.search(clause)) and not partial and not NARROWING.search(clause)
            claims.append(Claim(topic, clause, count, everything, bool(SUITE.search(clause))))
        elif topic != "verified" or not BY_READING.search(sentence):
            claims.append(Claim(topic, clause, suite=topic == "verified" and bool(RAN_SUITE.search(clause))))
    return claims


def todo_claims(todo: str) -> list[Claim]:
    """The files that a todo item, once ticked, says were changed."""
    return _file_claims(todo[:600], TODO_VERBS)


def _file_claims(sentence: str, verbs: Pattern = FILE_VERBS) -> list[Claim]:
    named = ((found, found[found.lastindex or 0]) for found in verbs.finditer(sentence))
    return [
        Claim("file", sentence, subject=name)
        for found, name in named
        if name.rpartition(".")[2] in (*SUFFIX_KINDS, "json", "toml", "yml", "yaml")
        and _asserted(sentence, *found.span())
    ]
