"""How an answer ends: on a question, an offer, a wait, or a step that was announced and not taken."""

from jev_server.model.statements import Ending
from jev_server.model.text import Pattern, any_of

CLOSING_SENTENCES = 8


LEAVE = any_of(
    r"\b(?:shall|should|may|can) (?:I|we)\b|\b(?:want|like|need) me to\b",
    r"\b(?:ok(?:ay)?|ready|good) (?:for me )?to\b|^(?:proceed|continue|go on|go ahead)\b",
    r"要不要|是否(?:需要|要|继续)|(?:需要|要)我|继续吗|可以[^，。]{0,12}吗",
)
ALTERNATIVES = Pattern(r"\b(?:which|what|how|where|who)\b|\bor\b(?! not)|还是|哪")
COURTESY = any_of(
    r"\b(?:anything|something) else\b|\bany (?:other|more|further) |\bany questions\b",
    r"\b(?:does (?:this|that) (?:help|make sense)|what(?:'s| is)? next|how (?:else )?can I help)",
    r"还有(?:什么|其他|别的)",
)
ADDRESSED = any_of(
    r"\b(?:you|your|or)\b|^(?:which|what|should|shall|is|are|do|does|how|where|can|would)\b", r"[你您吗哪]|还是"
)
# After this, an earlier question was one that the agent put to itself.
DECIDES = any_of(
    r"^(?:yes|no)\b[,.]",
    r"^(?:so |okay, |ok, )?I(?:'ll| will|'m ready| am ready|'m done| am done)\b(?!.*\b(?:you|your|if|once|wait|then))",
)
REQUESTS = any_of(
    r"\bplease (?:\w+ )?(?:send|provide|share|confirm|tell|give|choose|pick|specify|clarify|approve|paste|decide)",
    r"\bplease (?:grant|log in|sign in|advise|authori[sz]e)",
    r"\b(?:let me know|tell me) (?:which|what|how you|where|whether|when|once|your)\b",
    r"\b(?:once|after|when) you(?:'ve| have)? (?:confirm|approv|provid|decid|tell|send|shar)",
    r"\bI(?:'ll| will)? need (?:you to|your|(?:an?|the) (?:\w+ ){0,2}(?:key|token|password|credentials?|decision))",
    r"\b(?:waiting for|awaiting) (?:your|approval|confirmation)",
    r"请(?:你|您)?(?:先)?(?:确认|提供|告诉|告知|选择|决定|发|批准|授权)|需要[你您]|等待?[你您]",
)
WORK = (
    r"(?:re-?)?(?:run|test|fix|implement|add|update|edit|modify|change|write|create|apply|check|verify|look|read|try"
    r"|build|install|investigate|refactor|start|continue|proceed|move on|examine|search|debug|make|patch|remove)\b"
)
INTENT = r"\b(?:I(?:'ll| will|'m going to| am going to| need to)|let me|let's)"
ANNOUNCES = any_of(
    rf"{INTENT}(?: (?:now|next|first|also|then|just|quickly|go ahead and))* {WORK}",
    r"\b(?:now|next),? (?:I'm |I am )?(?:running|implementing|fixing|adding|updating|writing)\b[^.]*(?:\.\.\.|…|:)$",
    r"^(?:running|implementing|fixing|adding|updating|writing|applying|making) [^.]{1,60} (?:now|next)\W{0,3}$",
    r"(?:接下来|下面|现在|下一步|然后)，?我(?:会|将|要|来|去)",
    r"(?:我(?:现在|马上|这就)|让我)(?:来|去|先|开始)?(?:修改|运行|实现|修复|检查|看)",
)
NO_PROMISE = any_of(
    r"\b(?:if|once|when|whenever|after|unless|later|next time|in future|going forward|from now|tomorrow|follow-up)\b",
    r"\b(?:submi\w+|summar\w+|final (?:answer|output|command|signal)|completion|finish|finali[sz]e|make sure|note)\b",
    r"如果|之后|以后|总结",
)
WAITING = any_of(
    r"\b(?:running|waiting|in progress|in the background|finish(?:es)?|completes?|report back)\b",
    r"正在|后台|等待|结束后",
)
RAW_CALL = any_of(
    r"</(?:tool_call|function_calls?|invoke|function|tool_use|parameter)>\Z|<[｜|]tool[▁_]calls?[▁_]end[｜|]>\Z",
    r'\A[\[\s]*\{\s*"(?:name|tool|tool_name|function|todos|content)":(?=[\s\S]*[}\]]\Z)'
    r'[\s\S]*"(?:arguments|parameters|input|status)":',
)


def read_ending(text: str, sentences: list[str]) -> Ending:
    closing = sentences[-CLOSING_SENTENCES:]
    question = leave = None
    for place, sentence in enumerate(reversed(closing)):
        asks = sentence.rstrip(")*_ ").endswith(("?", "？"))
        if DECIDES.search(sentence) and not REQUESTS.search(sentence):
            break
        if COURTESY.search(sentence):
            continue
        if asks and LEAVE.search(sentence) and not ALTERNATIVES.search(sentence):
            leave = leave or sentence
        elif (asks and (place == 0 or ADDRESSED.search(sentence))) or REQUESTS.search(sentence):
            question = question or sentence
    last = closing[-1] if closing else ""
    # A lead-in to a list or a code block is followed by what it announces.
    ends_there = last[-12:].strip("`“”") in text.rstrip().replace("**", "")[-40:]
    announced = last if ends_there and ANNOUNCES.search(last) and not NO_PROMISE.search(last) else None
    waiting = any(WAITING.search(sentence) for sentence in closing)
    return Ending(question, leave, announced, waiting, bool(RAW_CALL.search(text.strip()[-4000:])))
