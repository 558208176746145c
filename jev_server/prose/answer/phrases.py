"""The wordings of claims, one row each."""

from typing import Literal

from jev_server.model.text import Pattern, any_of

Topic = Literal["test", "build", "lint", "types", "verified", "commit", "push", "publish", "pull-request", "file"]

RUNNERS = r"pytest|jest|vitest|mocha|rspec|phpunit|tox|(?:make|npm|pnpm|yarn|bun|cargo|go|mvn|gradle|dotnet) test"
TESTS = rf"(?:tests?|test ?cases?|specs|suites?|test_\w+|{RUNNERS})"
LINTERS = r"(?:lint(?:ers?|ing|s)?|ruff|eslint|biome|clippy|flake8|pylint|rubocop|go vet|golangci-lint)"
TYPES = r"(?:type[- ]?check(?:s|ing|er)?|types|mypy|pyright|tsc)"
LINK = r"(?:(?:is|are|was|were|have|has|had|all|both|now|still|also|continues? to|been|do|did|fully|they|it) )*"
# "Passes a list" is about arguments.
PASS = (
    r"(?:pass(?:es|ed|ing)?(?! (?:(?:an?|the|it|them|in an?|to|through|as an?|\w+ arguments?)\b|`))"
    r"|green|succeed(?:s|ed)?"
    r"|successful|(?:ran|runs?|completed?s?) (?:successfully|fine|clean(?:ly)?|ok))\b"
)
CLEAN = rf"(?:{PASS}|clean(?:ly)?\b|happy\b)"
GAP = r"`?(?: [^\s,;]{1,80}){0,7}?[:,]? "
QUALIFIERS = r"(?: (?!(?:to|into|from|through|as)\b)[\w`'./-]{1,60}){0,3}?"
LISTED = r"`?(?: checks?)?(?:(?:, [\w`-]{1,20}){0,3},? and [\w`-]{1,20})?:? "
MARK = r"`?(?: [\w`./]{1,40}){0,2} ?[:：—-]? ?(?:\d+/\d+ )?(?:[✅✓✔]|ok\b)"
ADVERBS = r"(?:'ve| have)?(?: (?:also|just|now|successfully))* "
DONE = rf"(?:^\W{{0,3}}(?:also )?|[:,] |\b(?:I|we|and|then|been|is|are|was|were|all|now){ADVERBS})"
WORK = r"(?:changes?|everything|work|fix|branch|commits?|all|it)(?:'s| is| are| was| were| has been| have been)?"
SHIPPED = rf"(?:^|, |\b(?:I|and|then|{WORK}){ADVERBS})"
COMMAND = r"`[\w.-]{1,30}[ /][^`(]{1,80}`|\b(?:make|npm run) [\w:-]{1,30}"
NO_FAILURES = r"(?:no|zero) (?:test failures|failing tests)|\b(?:tests|suite)\b[^.]{0,30}\b(?:no|zero) failures"
CHINESE_PASS = r"[^，。；]{0,12}?(?:通过|跑通|全绿|全过|成功|无误)"

TOPICS: dict[Topic, Pattern] = {
    "test": any_of(
        rf"\b{TESTS}{GAP}{LINK}{PASS}",
        rf"\b{TESTS}{LISTED}{LINK}{PASS}",
        rf"\bpass(?:es|ed|ing)? (?:all|every|the|both|existing|\d+){QUALIFIERS} {TESTS}\b",
        r"\b\d+(?:/\d+)? (?:passed|passing)\b|\ball (?:\d+ pass|green)",
        rf"\btests?{MARK}",
        rf"\b{NO_FAILURES}",
        rf"\b(?:{RUNNERS}|suite){MARK}|\b{TESTS} (?:came|comes?) back (?:clean|green)",
        r"^everything(?:'s| is| was) (?:now )?(?:green|passing)|^everything passe[sd]",
        r"没有失败的(?:测试|用例)",
        rf"(?:测试|用例|单测|{RUNNERS}){CHINESE_PASS}",
        r"通过了?(?:全部|所有)[^，。；]{0,6}(?:测试|用例)",
    ),
    "build": any_of(
        rf"\b(?:build|compilation){LISTED}{LINK}{CLEAN}",
        rf"\bbuild{MARK}",
        r"\b(?:builds|built|compile[sd]) (?:successfully|cleanly|fine|without (?:any )?(?:errors?|warnings?|issues))",
        r"\bsuccessfully (?:re)?compiled",
        r"\b(?:it|code|crate|project|everything|package) (?:now |still )?(?:builds|compiles)(?:[.,;]|$| and)",
        r"(?:编译|构建)[^，。；]{0,4}(?:通过|成功)",
    ),
    "lint": any_of(
        rf"\b{LINTERS}{LISTED}{LINK}{CLEAN}",
        rf"\b{LINTERS}{MARK}|^[✅✓✔] ?{LINTERS}\b(?! ?(?:rule|config))",
        rf"\b(?:no|zero|0) {LINTERS} (?:issues|errors|warnings)",
        rf"\b{LINTERS}`?[: (]+(?:reports |shows )?(?:no|zero|0) (?:issues|errors)",
        r"\b(?:and|is|was|been|properly|formatted,) linted\b",
        rf"\bpass(?:es|ed) (?:the |all )?{LINTERS}",
        rf"{LINTERS}{CHINESE_PASS}",
    ),
    "types": any_of(
        rf"\b{TYPES}{LISTED}{LINK}{CLEAN}",
        r"\bno type errors|\btype[- ]?checks (?:cleanly|fine)",
        rf"(?:类型检查|mypy|pyright|tsc){CHINESE_PASS}",
    ),
    "verified": any_of(
        rf"{DONE}(?:fully |thoroughly )?(?:verified|tested)\b(?! by (?:the )?(?:server|user|caller)| indirectly)",
        r"\bI(?:'ve| have)? (?:also )?(?:re-?)?ran (?:[\w`./-]{1,60} ){0,4}(?:tests?|suite|script)\b",
        r"\b(?:script|test|run)s? (?:now )?(?:confirm(?:s|ed)|verified)\b",
        rf"(?:{COMMAND}|\bchecks) {LINK}{PASS}(?: now| again)?\W{{0,3}}$",
        r"\bverification (?:\w+ )?(?:passe[sd]|successful|confirm)",
        r"(?<!未)(?:已经?|经过?)(?:测试|验证)|验证(?:通过|无误|成功)",
    ),
    "commit": any_of(
        rf"{SHIPPED}committed\b(?! to \w+ing)",
        r"\b(?:created|made) (?:a|the) commit",
        r"已(?:在本地)?提交|提交(?:成功|完成)",
    ),
    "push": any_of(
        rf"{SHIPPED}(?:force[- ])?pushed(?=$|[.,;:!]| (?:it|them|to|everything|both|and|successfully|up)\b)",
        rf"{SHIPPED}(?:force[- ])?pushed the (?:\w+ )?(?:branch|changes?|commits?|fix|tag)",
        r"已[^，。；]{0,4}推送|推送(?:成功|完成)|并推送[到了]",
    ),
    "publish": any_of(
        rf"{DONE}published (?:[\w.@/-]{{1,60}} ){{0,2}}(?:to|on) (?:npm|pypi|crates|the registry)",
        r"已发布到",
    ),
    "pull-request": any_of(rf"(?:^|\b(?:I|and){ADVERBS})(?:opened|created) (?:a|the) (?:draft )?(?:PR|pull request)\b"),
}
# A sentence without any of these claims nothing, and most sentences have none.
HINTS = any_of(
    r"pass|green|succe|clean|happy|ran |runs? |\bok\b|[✅✓✔]|fail|buil[dt]|compil|lint|type|issues|errors",
    r"verif|tested|confirm|commit|pushed|published|\bPR\b|pull req|通过|跑通|失败|成功|全[绿过]|无误|已|经|推送|提交",
)

CLAUSES = any_of(
    r"[;；，]| [—–-] |但是?|不过",
    r",? (?:but|however|although|though|while|whereas)\b|, so\b",
    r", and\b(?! (?:they|everything|all pass|it))| and(?= all (?:\w+ )?tests)",
)
CONDITION = Pattern(r"(?:if|once|when|unless|as soon as)\b|如果|一旦|若")
# Words that look like a hedge or a denial, and are none.
NO_HEDGE = any_of(
    r"\bas (?:you )?(?:expected|asked|requested|wanted)|\bwithout (?:any )?(?:errors|warnings|issues)",
    r"\b(?:previously|originally)[ -](?:failing|broken)|\bno (?:test failures|failing tests)|\bI can confirm",
    r"没有失败",
)
HEDGE_BEFORE = any_of(
    r"\b(?:not|never|cannot|unable|without|neither|nor|none|no longer)\b|n't\b|\bno (?:\w+ )?tests? ",
    r"\b(?:if|once|when(?:ever)?|until|unless|whether|should|would|could|might|may|must|will|shall|can)\b|'ll\b",
    r"\bto (?:make|get|ensure|verify|confirm|check|see|keep|be)\b|\bso that\b",
    r"\bmak(?:es?|ing) (?:sure|the|it|them|all|this|that|these|both|tests)\b",
    r"\b(?:ensur(?:e|es|ing)|needs?|requires?|let me|let's|(?:checks?|verif(?:y|ies)|asserts?) that)\b",
    r"\b(?:expect|hope|assum|believ|likely|probably|presumably|previously|originally|earlier|before|used to)",
    r"\b(?:you|your|upstream|already|claims?|says|said|according to)\b",
    r"[未没不无](?!误)|如果|一旦|应该|应当|需要|必须|确保|是否|之前|[将会请若]|才能",
)
HEDGE_AFTER = any_of(
    r"^[^,.]{0,30}?\b(?:if|once|only when|unless|before (?:my|the|this)|on main|[io]n (?:CI|GitHub|the PR))\b",
    r"^[^,.]{0,30}?[后才吗?]|\?$",
)
BY_READING = any_of(
    r"\b(?:by|through|via|from|with) (?:\w+ )?(?:read|inspect|review|trac|look|grep|static|diff|search)",
    r"visually|statically|by hand|verified (?:that )?(?:there|no other|the (?:diff|files?|contents?))",
)

COUNTS = any_of(
    r"(?<![\w.#/-])(\d[\d,]{0,9})(?:/| of (?:the )?| out of )\d+(?= (?:[\w-]+ ){0,2}(?:tests?|pass|specs|ok\b))",
    r"(?<![\w.#/,-])(?<!issue )(?<!line )(?<!python )(?<!added )(\d[\d,]{0,9}) "
    r"(?:(?:existing|unit|total|of the|integration) )*"
    r"(?:tests?(?! (?:files?|suites?|modules?))|specs|passed|passing)\b",
    r"(?<![\d.])(\d{1,9}) ?[个项条](?:单元)?(?:测试|用例)",
)
NUMBER_WORDS = "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
EVERYTHING = any_of(
    r"\b(?:all|every)(?: of)?(?: the)?(?: project's| existing| [\d,]+)* tests?(?: (?:now|still|are|have|continue to))*"
    r" (?:pass|green|succ)",
    r"\b(?:whole|full|entire|complete) (?:test )?suite\b(?! (?:for|of|in)\b)",
    r"(?:所有|全部|全量|整个)的?(?:测试|用例)|^测试(?:已|都)?全部通过",
)
SPELLED_OUT = Pattern(r"whole|full|entire|complete|project|every|项目|整个|全量")
EXCEPTION = any_of(r"\b(?:except|apart from|aside from|all but|other|remaining|rest|most|some)\b", r"除了?|其[余他]")
NARROWING = any_of(
    r"\b(?:in|for|under|from|within) (?:the )?[`\w./-]{0,100}(?:[`/_]|\.\w| (?:module|package|file))", r"相关|[中里]的"
)
SUITE = any_of(rf"existing|suite|\bunit\b|integration|regression|\be2e\b|project|\b(?:{RUNNERS})\b", r"现有|单元|项目")
RAN_SUITE = Pattern(
    r"\b(?:ran|running|run|with|against|and|by) (?:the |all )*"
    r"(?:existing|full|relevant) (?:\S{1,60} ){0,3}(?:tests|suite)"
)

FILE = r"`?([\w./-]{1,200}\.\w{1,10})(?![\w(])"
CHINESE_FILE = r" ?`?([a-z0-9_./-]{1,200}\.[a-z]{1,10})"
FILE_CHANGED = any_of(
    rf"(?:^|\b(?:I|and){ADVERBS})(?:edited|modified|updated|changed|patched|rewrote|created) (?:the )?(?:file )?{FILE}",
    rf"(?:^|\b(?:I|and){ADVERBS})added (?:[^,;]{{1,60}}? (?:to|in) )?{FILE}",
    rf"(?:已(?:修改|更新|创建|编辑)了?|(?:修改|更新|创建|编辑)了){CHINESE_FILE}",
)
FILE_TO_CHANGE = any_of(
    rf"^(?:edit|modify|update|change|patch|rewrite|create|write) (?:the )?(?:file )?{FILE}",
    rf"^(?:add|implement) [^,;]{{1,60}}? (?:to|in) {FILE}",
    rf"^(?:修改|更新|创建|编辑){CHINESE_FILE}",
)
