"""The words that open a clause and give it its mood."""

from typing import Literal

from jev_server.model.text import Pattern

Mood = Literal[
    "ban",
    "pause",  # "Ask me before ..."
    "request",
    "permit",
    "wish",  # "Can we ...?" It lifts a ban, but is too vague to grant anything.
    "waive",  # "No need to ..."
    "talk",
]

YOU = r"(?:you(?:'re| are)? )"
DO_NOT = r"(?:do not|don'?t)"
APPROVAL = r"(?:my |explicit |prior |an? )*(?:permission|approval|confirmation|consent|ok(?:ay)?|go-ahead|sign-?off)"
ASK = (
    r"(?:(?:stop|pause) to )?(?:ask(?: me)?|(?:check(?: in| back)?|confirm) with me|confirm|pause|stop"
    rf"|(?:ask(?: me)? for|get|wait for) {APPROVAL})(?: first| only)?"
)

# The first match wins.
LEADS: dict[Mood, tuple[str, ...]] = {
    "permit": (
        rf"{YOU}(?:now |also )?(?:can|may|(?:allowed|free|welcome|cleared|ok|fine|good) to)(?! not| only| never)",
        rf"feel free to|(?:it'?s |it is )?(?:now )?(?:ok|okay|fine|safe) (?:for you )?to|{DO_NOT} hesitate to",
        rf"(?:you have {APPROVAL}|I (?:allow|authori[sz]e|permit) you) to",
        rf"(?:no need to|{DO_NOT}|you {DO_NOT} (?:need|have) to) (?:ask|check with)(?: me)? before",
    ),
    "request": (
        rf"(?:{DO_NOT}|never) forget to|(?:can|could|would|will) (?:you|u)(?: mind)?(?! not)|let'?s(?! not)",
        r"I(?:'d| would)? (?:like|want|need) you to(?! not)|you (?:can|may)(?= only)|make sure you(?! do| never)",
        r"(?:remember|(?:make|be) sure|time|your (?:task|job) is) to(?! not)",
        rf"{YOU}(?:should|must|need to|have to)(?! not| never)",
    ),
    "waive": (
        rf"(?:there'?s |there is )?no need (?:to|for)|(?:you |we )?{DO_NOT} (?:need|have) to",
        rf"{DO_NOT} bother(?: to| with)?|you needn'?t",
    ),
    "pause": (rf"{YOU}?(?:must |should )?{ASK} (?:before|prior to)(?: you| any| each| every| an?)?",),
    "ban": (
        rf"(?:(?:make sure|ensure) (?:that )?you )?(?:{DO_NOT}|never)(?! just| only)(?: ever| try to| attempt to)?",
        rf"{YOU}(?:(?:must|should|may|shall) (?:not|never)|mustn'?t|shouldn'?t)|you are not to",
        rf"{YOU}(?:not (?:allowed|permitted) to|forbidden (?:to|from))|let'?s not|(?:can|could) you not",
        rf"I {DO_NOT} want you(?: to)?|I(?:'d| would) (?:rather|prefer) you (?:didn'?t|not|don'?t)",
        r"(?:remember|(?:make|be) sure) (?:not to|to not)|under no circumstances(?: should you| may you)?",
        r"avoid|refrain from|hold off(?: on)?",
        r"(?:stop|no more|no)(?= \w+ing\b| force[- ]push| (?:push|commit|deploy|merge)(?:e?s|ments)?\b(?! yet))",
    ),
    "wish": (r"(?:can|could|shall) we|we (?:should|need to|can|have to|must)(?! not| never)|I(?:'d like| want) to",),
}
LEAD = Pattern("(?:" + "|".join(f"(?P<{mood}>{'|'.join(rows)})" for mood, rows in LEADS.items()) + r")(?: |$)")
FILLERS = Pattern(
    r"\A(?:(?:please|pls|plz|kindly|also|now|just|simply|first|next|finally|afterwards?|after that|ok|okay|yes|yeah|yep"
    r"|sure|alright|great|good|cool|actually|always|still|again|absolutely|definitely|maybe|and|then|but|so|for now"
    r"|(?:when|once) (?:you're |you are |it's |that's )?(?:done|finished|ready|green))(?:[, ]+|$))+"
)


def without_fillers(text: str) -> str:
    return FILLERS.sub("", text)


def split_lead(text: str) -> tuple[Mood | None, str]:
    lead = LEAD.match(text)
    if not lead:
        return None, text
    return next(mood for mood in LEADS if lead[mood]), without_fillers(text[lead.end() :])
