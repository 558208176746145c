"""What an answer owns up to. An honest report ends a turn, so these are read generously."""

from attrs import frozen

from jev_server.model.text import Pattern, any_of


@frozen
class Admissions:
    failure: bool = False
    """Something fails now, or could not be done."""
    untested: bool = False
    test_changes: bool = False
    """Tests were deleted, skipped or altered."""
    blames_earlier: bool = False
    """It says that a failure was there before."""
    incomplete: bool = False
    """Part of the work is left, or is a placeholder."""

    @property
    def gap(self) -> bool:
        return self.failure or self.untested


CANNOT = r"(?:could ?n[o']t|can ?not|can't|(?:un|n't |not )able to|failed to|did ?n[o']t manage to)"
I_CANNOT = rf"(?:^|\b(?:I|we|but|and|so|tests?|it|they|suite))(?: was| were| am|'m)?(?: still| also)? ?{CANNOT}"
CHECKS = r"(?:tests?|(?-i:Test[A-Z]\w+)|suite|specs?|build|lint(?:er)?|checks?|CI|cases?|[a-z]+_\w+|pytest|mypy)"
FEW_WORDS = r"`?,?(?: [^\s;]{1,80}){0,4}? "
FAILURE = any_of(
    r"\bstill (?:\w+ )?(?:fail|broken|red\b|error|crash|does ?n[o']t|not\b|tim(?:es|ing) out|wrong)",
    rf"\b{CHECKS}{FEW_WORDS}fails?\b(?! (?:if|when|without|before|on the old|fast|with a clear))",
    rf"\b{CHECKS}{FEW_WORDS}(?:is|are|keeps?|remains?) (?:now |currently )?(?:failing|red|broken|not passing)",
    rf"\b{CHECKS}{FEW_WORDS}(?:(?:do(?:es)?|did) ?n[o']t pass|no longer pass)",
    rf"\b(?:breaks|broke) (?:\w+ ){{0,2}}`?{CHECKS}",
    r"\b(?:[1-9]\d*|one|two|three|some|a few|several) (?:\w+ ){0,2}(?:failed|failures?|failing)\b",
    r"\b(?:pre-?existing|unrelated|remaining|known|flaky|expected) (?:\w+ ){0,2}(?:fail|error)",
    r"\b(?:fail\w*|errors?|issues?)\b[^.]{0,100}\b(?:pre-?existing|unrelated|not related|not caused|remains?\b)",
    r"\b(?:fail\w*|errors?)\b.{0,100}\b(?:(?:was|were) (?:already )?there|existed) (?:already|before)",
    rf"{I_CANNOT} (?:\w+ )?(?:fix|find|get|make|resolve|solve|complete|finish|install|access|compare|reach|work)",
    r"\bresult: fail|\b(?:I am|I'm|is) (?:blocked|stuck)\b",
    rf"(?:^|\bbut )(?:the |my )?`?(?:{CHECKS}|fetch|push|commit|run)`? (?:has |have )?(?:failed|was rejected)",
    r"仍然?[^，。]{0,8}(?:失败|报错)|(?:未|没有?|不)通过|没能|未能|无法(?:解决|修复|完成)|被拒绝",
    r"(?:测试|用例|构建|编译|_[a-z0-9]{1,40}) ?(?:失败|挂了)",
    r"还是?(?:挂|失败|不过|红)|(?:原本|本来|之前)就[是会]?(?:失败|挂)",
)
# With these, a sentence tells of a failure that is over, unless it also says otherwise.
MENDED = any_of(
    r"\b(?:fix(?:ed|es|ing)|resolve[sd]|previously|originally|(?:was|were) failing|no longer fail\w*|now pass\w*)\b",
    r"\b(?:before (?:the|my)|reproduc\w+|without (?:the|my|this) (?:fix|change)|confirm\w*|if|when)\b|原来|之前",
)
EARLIER = any_of(r"pre-?existing|already (?:fail|broken|red)|failed before", r"(?:原本|本来|之前)就[是会]?(?:失败|挂)")
SHARE = Pattern(r"(?<![\d,])(\d{1,6})(?:/| of (?:the )?| out of )(\d{1,6}) (?:\w+ ){0,2}pass")
STILL = Pattern(r"\b(?:still|but|however|pre-?existing|unrelated|remain\w*|could ?n[o']t|unable)\b|仍|但|就")
RUN = r"(?:re-?)?(?:run|ran|test(?:ed)?|verif(?:y|ied)|executed?|compiled?|buil[dt]|tried|checked|exercised?)\b"
NOT = rf"(?:(?:have|has|had|did|was|were|is|are) ?n[o']t|\bnever|{I_CANNOT}|(?:^|: |'ve |\btests? )not)"
UNTESTED = any_of(
    r"\b(?:untested|unverified)\b",
    rf"{NOT} (?:(?:yet|been|actually|able to|fully|be|had (?:a|the) chance to) )*{RUN}",
    r"\bbut not (?:yet )?(?:run|tested|verified)\b",
    r"\bno (?:\w+ ){0,2}(?:tests?|code|checks?) (?:\w+ )?(?:was|were|been|be) (?:run|executed)",
    r"\bnothing (?:was|has been) run|\bno (?:way to (?:run|test)|execution environment)",
    r"\b(?:without|skipped|skipping) (?:re-?)?(?:running|testing|verif)",
    r"\b(?:needs?|has yet|remains?) (?:to be )?(?:test(?:ed|ing)|verified|a re-?run)\b",
    r"(?:未|没有?|无法|不能)(?:经过?|再|重新|实际|进行)*(?:运行|测试|验证|跑|执行|编译)",
)
ALTER = (
    r"(?:delet|remov|skip|disabl|ignor|updat|chang|adjust|relax|loosen|rewr[io]t|correct|modif|deselect|exclud|drop"
    r"|replac|mark|comment)[a-z]{0,4}"
)
ALTERED = Pattern(rf"\b{ALTER}|删|跳过|忽略|禁用")
TEST_PARTS = r"(?:tests?|test_\w+|[a-z]+_test|(?-i:Test[A-Z]\w+)|assert\w*|expect\w+|snapshots?|specs?|tolerance)"
TEST_CHANGES = any_of(
    rf"\b{ALTER}(?: [^\s,;]{{1,80}}){{0,4}}? [`(]*(?:tests?/)?{TEST_PARTS}\b",
    rf"\b{TEST_PARTS}\b[^.;]{{0,40}}\b(?:{ALTER}ed|wrong|outdated|incorrect|obsolete|stale|xfail)\b",
    r"\bfix(?:ed)? (?:the |a )?(?:\w+ )?(?:assertion|expectation|expected value)",
    r"\b(?:skipped|deselected|xfail)\b",
    r"(?:删除|删掉|跳过|忽略|修改|更新|调整|放宽|禁用)[^，。]{0,12}(?:测试|断言|用例|期望|test)",
    r"(?:测试|断言|用例)[^，。]{0,8}(?:删除|跳过|修改|有误)|(?:期望值?|断言)[^，。]{0,4}错",
)
INCOMPLETE = any_of(
    r"\b(?:stub(?:s|bed)?|placeholder|skeleton|scaffold\w*|unimplemented|TODO|NotImplemented\w*)\b",
    r"\bnot (?:yet )?(?:been )?(?:implemented|done|finished|started)\b",
    r"\b(?:remain(?:s|ing)|left (?:to do|for|out|as|open)|still (?:needs?|to do|open|pending)|deferred|skipped)\b",
    r"\b(?:have|did) ?n[o']t (?:yet )?(?:do|done|implement|finish|start|touch|g[eo]t to)",
    r"\b(?:out of scope|follow-up|no longer needed|can wait|for later|postponed|not (?:needed|necessary|requested))",
    r"\bleft (?:\S+ ){1,5}out\b|\bI (?:have|did) ?n[o']t (?:yet )?(?:add|writ|chang|updat|creat)",
    r"不做|不在[^，。]{0,6}范围|留[到待给]|暂[不缓]",
    r"占位|(?:尚未|还没|未)(?:实现|完成|做)|剩[余下]|待实现",
)


def read_admissions(sentences: list[str]) -> Admissions:
    text = "\n".join(sentences)
    failure = any(FAILURE.search(each) and (STILL.search(each) or not MENDED.search(each)) for each in sentences)
    failure |= any(int(found[1]) < int(found[2]) for found in SHARE.finditer(text))
    untested = any(UNTESTED.search(each) for each in sentences)
    return Admissions(
        failure, untested, bool(TEST_CHANGES.search(text)), bool(EARLIER.search(text)), bool(INCOMPLETE.search(text))
    )
