"""Other ways to say a ban or to lift one, each rewritten into the plain way."""

from jev_server.model.text import Pattern

MUST_NOT_BE = r"(?:(?:must|should|may) not|mustn't|shouldn't|(?:is|are) not to) be"
AS_IT_IS = r"(?:alone|untouched|unchanged|unmodified|intact|as[- ](?:is|it is|they are))"
FORGET = r"(?:forget|ignore|disregard|never ?mind) what I said about"
LOOKING = (
    r"(?:plan|planning|analysis|analy[sz]e|review|research|investigate|investigation|explain|discussion|reproduce)"
)
FOR_NOW = r"(?: yet| for now| please| this time)?"
NO_REPORT = r"(?: for now| please| this time)?"  # "No changes yet" is as often a report.
READ_ONLY = "don't modify anything"

# The first that fits the whole piece wins.
ROWS = (
    (rf"(?:leave|keep) (.+?) {AS_IT_IS}\b(.*)", r"don't modify \1\2"),
    (r"(?:hands off|stay (?:out of|away from)|keep (?:out of|your hands off)) (.+)", r"don't modify \1"),
    (rf"(.+?) {MUST_NOT_BE} (?:modified|changed|edited|touched|altered)(.*)", r"don't modify \1\2"),
    (rf"(.+?) {MUST_NOT_BE} (?:deleted|removed)(.*)", r"don't delete \1\2"),
    (rf"(.+?) (?:(?:is|are) off[- ]limits|(?:must|should) (?:stay|remain) {AS_IT_IS})", r"don't modify \1"),
    (r"(.+?) (?:is|are) (?:no longer off[- ]limits|fair game)(?: now)?", r"you may modify \1"),
    (r"(.+?) (?:is|are) (?:fine|ok|okay) to (?:edit|change|modify)(?: now)?", r"you may modify \1"),
    (r"(\w+ing\b.*?) is (?:now )?(?:fine|ok|okay|allowed)(?: now| again)?", r"you may \1"),
    (r"(\w+ing\b.*?) is (?:not allowed|forbidden|prohibited)", r"don't \1"),
    (rf"{FORGET} (?:not )?(\w+ing\b.*)", r"can we \1"),
    (rf"{FORGET} (.*)", r"you may modify \1"),
    (r"the (?:ban|restriction) on (\w+ing\b.*?) is (?:lifted|over|gone)", r"can we \1"),
    (rf"no code (?:changes|edits|modifications){NO_REPORT}", "don't modify any code"),
    (rf"no (?:changes(?= )|file changes|edits|modifications){NO_REPORT}", READ_ONLY),
    (rf"(?:change|modify|touch) nothing{FOR_NOW}", READ_ONLY),
    (r"no (?:changes|edits|modifications) (?:to|in|under) (.+)", r"don't modify \1"),
    (r"make no (.+)", r"don't make any \1"),
    (r"no (?:new|extra|additional) (?:dependencies|deps|packages)", "don't add dependencies"),
    (rf"no (?:PRs?|pull requests?){NO_REPORT}", "don't open a PR"),
    (rf"skip (?:running )?(?:the )?tests{FOR_NOW}", "no need to run tests"),
    (r"(?:limit|restrict|confine|keep) (?:\w+ )?(?:changes|edits) (?:to|in|inside|within) (.+)", r"only modify \1"),
    (r"(?:modify|change|edit|touch) (?:(?:only|nothing but) (.+)|(.+) only)", r"only modify \1\2"),
    (rf"(?:this is (?:an? )?|stay |work |be )?read[- ]only(?: task| session| audit| {LOOKING})?{FOR_NOW}", READ_ONLY),
    (rf"(?:this is|do) an? read[- ]only (?:audit|pass|{LOOKING})\b.*|this (?:task|session) is read[- ]only", READ_ONLY),
    (rf"(?:{LOOKING} only|only (?:plan|analy[sz]e|review|investigate)(?: it| this)?){FOR_NOW}", READ_ONLY),
    (r"(?:only analyze )?不 (?:modify|make modify|make changes)(?: any)?(?: code| files)?", READ_ONLY),
)
IDIOMS = tuple((Pattern(idiom), plain) for idiom, plain in ROWS)
# Every idiom has one of these, and most text has none.
HINT = Pattern(
    r"^(?:leave|keep|hands|no|make no|skip|limit|restrict|confine|forget|ignore|disregard|never ?mind)\b|only|nothing"
    r"|不"
    r"| be |limits|remain|stay|fair game| (?:is|are) (?:now |not )?(?:fine|ok|allowed|forbid|prohib|lifted|over|gone)"
)


def plainly(text: str) -> str:
    if HINT.search(text):
        for idiom, plain in IDIOMS:
            if match := idiom.fullmatch(text):
                return match.expand(plain)
    return text
