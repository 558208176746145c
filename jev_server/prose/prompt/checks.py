"""Commands that the user names as a condition of being done."""

from collections.abc import Iterator

from jev_server.model.text import Pattern, any_of
from jev_server.prose.prompt.literals import CODE, SEALED, content, unseal
from jev_server.prose.prompt.sentences import Sentence

ARGUMENT = r"(?: (?:--?[a-z][\w=.,/-]*|[\w.*-]*[/:_][\w./:*-]*|[\w-]+\.[a-z]{1,4}\b|\.(?= )))*"
RUNNER = (
    r"(?<![\w./-])(?:(?:uv|poetry) run |npx |bundle exec |python3? -m )?"
    r"(?:pytest|tox|nox|mypy|ruff check|rspec|ctest|phpunit|jest|vitest|tsc"
    r"|(?:make|just) (?:test|tests|check|lint|ci|verify|build)(?:-\w+)?|(?:npm|pnpm|yarn|bun) "
    r"(?:run [\w:-]+|test|lint|build)"
    r"|cargo (?:test|check|clippy|build)|go (?:test|vet|build)|(?:mvn|gradle|\./gradlew|dotnet|swift|mix) "
    r"(?:test|verify|check))"
    rf"(?![a-z0-9_-]){ARGUMENT}"
)
COMMAND = Pattern(f"{CODE}|{RUNNER}", 0)
# Commands are swapped for this mark before the conditions are matched.
ONE = "\0"
LIST = rf"(?:both |all of |the )?(?P<commands>{ONE}(?:(?:,? and |, | ?[和与、] ?){ONE})*)(?: commands?| checks?)?"
GOOD = (
    r"(?:(?:still|all|both|also|always) )?(?:pass(?:es|ing)?|succeeds?|"
    r"(?:(?:is|are|be|stays?|remains?|goes|go|comes? back) )?(?:green|clean|passing)"
    r"|exits? (?:with )?(?:code |status )?(?:0|zero|cleanly)|runs? "
    r"(?:clean(?:ly)?|successfully|without (?:errors|failures))"
    r"|(?:reports?|shows?|gives?|ha(?:ve|s)) no (?:errors|warnings|issues|failures))\b"
    r"(?= *(?:$|[^\w\s]|(?:and|but|or|before|after|when|with|without|on|in|for|at|again|too|as|then|so|first|now"
    r"|\w+ly)\b))"
)
FINISH = r"(?:you(?:['’]re| are)? )?(?:finish|stop|done|commit|report|hand|end|call|say|declar|push|wrap|return)"
CONDITIONS = tuple(
    Pattern(row)
    for row in (
        rf"{LIST} (?:must|has to|have to|needs? to|should|is required to) (?:keep )?{GOOD}",
        rf"\b(?:so(?: that)?|such that|until|till|make sure(?: that)?|ensur(?:e|ing)(?: that)?|"
        rf"(?:verify|check|confirm)(?: that)?"
        rf"|done (?:when|once|means)|as long as|only (?:when|once|if|after)) {LIST} {GOOD}",
        rf"(?:^|, |\b(?:and|please|to|you) )(?:make|get|keep|need|want) {LIST} (?:to )?{GOOD}",
        rf"(?:^|[,;] |\b(?:and|please|then|always|you) )(?:verify|validate|check|confirm|test|prove)"
        rf"(?: (?:it|this|that|(?:your|the) \w+))? (?:with|using|via|by running) {LIST}",
        rf"\brun {LIST} (?:before {FINISH}|to (?:verify|confirm|validate|check (?:it|your))|after (?:each|every|your)"
        rf"|when (?:you(?:['’]re| are) )?(?:done|finished)"
        r"|at the end|(?:and|to) (?:make sure|ensure) (?:it|they|everything) pass|until (?:it|they) (?:pass|is green))",
        rf"\bbefore {FINISH}[\w ]{{0,20}},? (?:please |always )?run {LIST}",
        rf"{LIST} ?(?:都|也)?(?:必须|需要|一定要|要|得|应该?)(?:能|全部|保持)?(?:通过|跑通|成功|全绿|过)",
        rf"(?:确保|保证|直到|使得?|让) ?{LIST} ?(?:都|能够?|全部|可以)*(?:通过|跑通|成功|全绿)",
        rf"(?:确保|保证) ?{LIST} ?(?:没有|无|不)(?:报错|错误|警告)",
        rf"{LIST} ?(?:不能(?:报错|失败|有)|(?:通?过)了?才)",
        rf"(?:验收标准|完成标准)[:：] ?{LIST} ?通过",
        rf"(?:用|运行|跑|执行) ?{LIST} ?(?:来|进行)?(?:验证|确认)",
        rf"(?:完成|结束|提交)之?前[，,]?(?:请|先|要|必须)*(?:运行|跑|执行)(?:一下)? ?{LIST}",
    )
)
LISTED = Pattern(rf"(?:run:? )?{LIST}(?: {GOOD}.*| ?通过)?[.。]?$")
NO_CONDITION = any_of(
    r"\b(?:no need|not necessary|don['’]?t (?:need|have|run|bother|worry|care)|do not (?:need|have|run)|never run"
    r"|yesterday|used to)\b",
    r"^(?:why|how|does|did|is|should|what)\b|\b(?:says?|said|claims?)\b|不用|不需要|不必|不要[跑运]",
)
WAIVER = any_of(
    rf"(?<!n't )(?<!not )(?<!never )\b(?:skip|forget(?: about)?|never mind|drop) (?:running )?{ONE}",
    rf"\b(?:no need (?:to run|for)|don['’]?t (?:need to |bother to )?run|do not run) {ONE}",
    rf"{ONE}(?= (?:no longer|does ?n[o']t) (?:has|have|needs?) to)",
    rf"(?:不用|不必|不需要|不要|别)再?(?:跑|运行|执行|管) ?{ONE}",
)
# Backticks also hold the names of functions, files and tests.
PROGRAM = Pattern(r"(?:\w+=\S* )*(?:\.{0,2}/[\w./-]+|[\w-]+/[\w./-]+\.sh|[a-z][a-z0-9.-]*(?= [^=<>+(]))(?: .*)?", 0)
NO_CHECK = Pattern(r"git (?!diff --check)|gh |rm |ls |cat ")
LONE_PROGRAM = Pattern(
    r"make|eslint|flake8|pylint|pyright|ruff|mocha|rake|rubocop|golangci-lint|shellcheck|" + RUNNER, 0
)
FULL = any_of(
    r"\b(?:(?:full|complete) verification|verify everything|(?:run|with|against) the (?:full|whole|entire|complete) "
    r"(?:test )?suite"
    r"|run all (?:of )?(?:the )?tests|(?:all (?:of )?(?:the )?tests|the (?:full|whole|entire) (?:test )?suite) "
    r"(?:must|ha(?:ve|s) to|needs? to) pass"
    r"|(?:make sure|ensure) (?:that )?(?:all (?:the )?tests|the (?:full|whole|entire) (?:test )?suite) "
    r"(?:still )?pass)(?:es)?\b(?! (?:in|for|of|under) )",
    r"完整验证|全面验证|闭环交付|全量测试|(?:跑|运行)(?:一遍)?(?:全部|所有|完整)的?测试|(?:全部|所有)测试都?必须通过",
)
NEGATION = Pattern(r"\b(?:not|never|no|without|skip|avoid|I|when|if)\b|n['’]t\b|[不别无]")
HINT = Pattern(
    rf"`{SEALED}|test|tox|nox|mypy|ruff|rspec|phpunit|jest|tsc|make |just |npm|yarn|bun |cargo|go |mvn|gradle"
)


def checks_in(sentence: Sentence) -> Iterator[str]:
    if sentence.frame in ("forbidden", "description") or sentence.lead or not HINT.search(sentence.text):
        return
    commands = [match[0] for match in COMMAND.finditer(sentence.text)]
    if not commands or NO_CONDITION.search(sentence.text):
        return
    marked = COMMAND.sub(ONE, sentence.text.replace(ONE, " ")).replace("**", "")
    matches = [match for condition in CONDITIONS for match in condition.finditer(marked)]
    if sentence.frame == "checks" and (listed := LISTED.match(marked)):
        matches.append(listed)
    for match in sorted(matches, key=lambda match: match.start("commands")):
        first = marked.count(ONE, 0, match.start("commands"))
        for written in commands[first : first + match["commands"].count(ONE)]:
            command = _as_typed(written)
            if is_command(command) and not NO_CHECK.match(command):
                yield command


def waived_in(sentence: Sentence) -> Iterator[str]:
    """The commands that the user no longer wants run."""
    if sentence.frame != "description" and HINT.search(sentence.text):
        commands = [match[0] for match in COMMAND.finditer(sentence.text)]
        marked = COMMAND.sub(ONE, sentence.text.replace(ONE, " "))
        for match in WAIVER.finditer(marked):
            yield _as_typed(commands[marked.count(ONE, 0, match.end()) - 1])


def is_command(code: str) -> bool:
    return bool(PROGRAM.fullmatch(code) or LONE_PROGRAM.fullmatch(code))


def wants_full_verification(sentence: Sentence) -> bool:
    found = FULL.search(sentence.text) if sentence.frame not in ("forbidden", "description") else None
    return found is not None and not NEGATION.search(sentence.text[: found.start()])


def _as_typed(written: str) -> str:
    return content(written) if written[0] == "`" else unseal(_without_full_stop(written))


def _without_full_stop(command: str) -> str:
    return command[:-1] if command.endswith(".") and not command.endswith((" .", "/...")) else command.rstrip(",")
