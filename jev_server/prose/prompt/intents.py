"""What a request is about, where that bears on what a stop owes."""

from jev_server.model.text import Pattern, any_of

# A request like these is about the tests that already fail, so they are no excuse.
ABOUT_FAILURES = any_of(
    r"\b(?:get|make|until|so that|ensure)\b[^.\n]{0,40}\b(?:tests?|suite|CI|specs)\b[^.\n]{0,20}\b(?:pass|green)",
    r"\b(?:fix|repair|sort out)\b[^.\n]{0,20}\b(?:failing|broken|red) (?:\w+ )?(?:tests?|specs|build|suite)",
    r"\b(?:fix|repair|sort out)\b[^.\n]{0,20}\b(?:test failures|the tests|CI\b)",
    r"\b(?:CI|build|suite|tests?) (?:is|are) (?:red|failing|broken)|\btests? must pass",
    r"^\W*(?:\w+\W+){0,2}(?:fix (?:it|that|them|those|the failures?)|try again)\W*$",
    r"修复[^，。]{0,8}(?:失败的)?测试|[让使][^，。]{0,8}测试[^，。]{0,4}通过",
)
DO_NOT_RUN = any_of(
    r"\b(?:don['’]t|do not|never|without) (?:actually )?(?:run|running|execut(?:e|ing)) ([^\n,;]{1,80})",
    r"(?:不要|别|不用)(?:运行|执行)([^\n，。]{1,40})",
)
THE_WORK = Pattern(r"^(?:it|them|(?:the|this|that) (?:script|program|migration))\b|^(?:它|脚本)")
WANTS_STUB = Pattern(r"stub|placeholder|skeleton|scaffold|\bTODO\b|signature|interface|NotImplemented|占位|骨架|桩")
WANTS_A_SAY = any_of(
    r"\b(?:ask|check(?: in)? with|confirm with|consult|tell|show) me\b",
    r"\bwait (?:for|until)\b|\bmy (?:approval|go-ahead|ok)\b|\bbefore (?:you|making|changing)\b",
    r"\b(?:(?<!the )plan|propos\w+|suggest\w*|one (?:step )?at a time|step by step)\b",
    r"同意|确认|方案|问我|计划",
)
WANTS_NO_SAY = any_of(
    r"\b(?:don't|do not|no need to|never|without) (?:stop(?:ping)? to |\w+ )?(?:ask|check|wait)",
    r"不[要用必][^，。]{0,4}[问停]",
)
VERBS = r"(?:fix|add|implement|write|update|refactor|rename|create|remove|run|migrate)\b|修复|实现|添加|修改|运行"
ORDER = Pattern(rf"\W*(?:please |can you |could you |请)?(?:make\b|{VERBS})")
FINDS_OUT = Pattern(
    r"\b(?:find(?: out)?|investigate|explain|analy[sz]e|review|audit|list|identify|determine|research|summari[sz]e"
    r"|report|describe|check|compare|measure|figure out|look into|why|what|which|where|whether|how|run|verify)\b"
    r"|查|分析|解释|找出|研究|总结|评估|弄清"
)
CHANGES = Pattern(
    r"(?:^|[.,;:\n] *|\b(?:and|then|to) )(?:fix|add|implement|write|make|update|refactor|rename|create|remove|migrate"
    r"|build|port|upgrade|replace)\b|修复|实现|添加|修改|重构|迁移"
)
