"""What the agent's closing question asks leave for, and whether a reply gives it."""

from collections.abc import Iterator

from jev_server.model.text import Pattern, any_of
from jev_server.model.words import Grant
from jev_server.prose.prompt.checks import is_command
from jev_server.prose.prompt.clauses import clauses
from jev_server.prose.prompt.grants import Wish, command_wishes, wishes_of, with_means
from jev_server.prose.prompt.literals import CODE, content, seal
from jev_server.prose.prompt.pasted import without_blocks
from jev_server.prose.prompt.scopes import mentioned_paths
from jev_server.prose.prompt.sentences import Sentence, sentences

YES = any_of(
    r"(?:y|yes|yeah|yea|yep|yup|sure|of course|absolutely|definitely|approved?|confirm(?:ed)?|go ahead|go for it"
    r"|do (?:it|that|so)|do(?=\W*$)|proceed|sounds good|ship it|let['’]s do (?:it|that)|👍)(?![\w'’-])",
    r"(?:(?:run|delete|remove|apply|send|post) (?:it|them)|allow)\W*(?:recommended\W*)?$",
    r"(?:是的?|可以|对|要|同意|确认|没问题|批准|去吧|做吧|推吧|删吧|继续)[啊吧的呀]?(?![\u4e00-\u9fff])",
)
# Alone these say yes. In "ok, now fix the README" they only acknowledge.
ACKNOWLEDGEMENT = Pattern(r"(?:ok(?:ay)?|alright|fine|go(?: on)?(?=\W*$))\b|(?:好|嗯+|行)[的啊吧]?")
PLEASANTRY = Pattern(r"\A(?:[\s,.!，。！-]|(?:please|thanks|thank you|great|good|perfect|looks good|lgtm|now)\b|谢谢)+")
RESERVATION = any_of(
    r"\b(?:no|not|don['’]?t|never|wait|hold|later|first|before|instead|only|just|but|except|after|until|unless)\b",
    r"[不别先等只但?？]",
)
LEFT_TO_THE_USER = Pattern(r"\b(?:i['’]ll|i will|myself)\b|我自己|我来")
# What follows is a matter of its own, which the clauses will deal with.
OTHER_MATTER = any_of(
    r"\. |。|\n|\bwhy not\b|\b(?:but|and|just) (?:don['’]?t|do not|no) |但是?(?:不要|别)",
    r"\bbut (?:first )?(?:run|make sure|fix|update|check|add|test)\b",
)

OFFER = any_of(
    r"\b(?:(?:shall|should|may|can) (?:I|we)|(?:want|like) (?:me )?to|(?:ok|okay|ready|safe) (?:for me )?to"
    r"|(?:ok|okay|alright) if I|permission to|(?:confirm|approve) (?:that )?I (?:should|can|may))"
    r" (?:proceed (?:to|with|and) )?",
    r"(?:是否需要|是否要|要不要|需不需要|是否|需要|要|可以)我?(?:现在|帮你|继续)*",
)
OPEN_QUESTION = Pattern(r"\b(?:which|where|what|how|when|why|who|did|have you|has)\b|哪|什么|怎么")
ALTERNATIVE = Pattern(r"\bor\b(?! not)|还是")
SAY_THE_WORD = Pattern(r"\b(?:let me know|tell me|say the word|please confirm)\b|请确认")
VAGUE_OFFER = Pattern(
    r"(?:proceed|go ahead|continue|do (?:it|that|so)|(run) (?:it|this|that)(?: command)?|吗)?(?: now)?$"
)
INTENTION = Pattern(
    r"\b(?:I(?:['’]ll| will| would(?! suggest| recommend)|['’]d(?! suggest| recommend)| need to| am about to"
    r"|['’]m about to| plan to| can)|(?:this|that|it) will"
    r"|next step is to) |我(?:将|会|准备|打算)"
)
PLAN_APPROVAL = Pattern(
    r"\b(?:plan|approach) (?:look|sound|work|seem)|\bapprove (?:of )?(?:the|this) plan|方案(?:可以|行)吗"
)
INLINE_CODE = Pattern(CODE)


def accepts(reply: str) -> bool:
    """It is a yes, with nothing after it that takes it back."""
    reply = PLEASANTRY.sub("", reply[:300])
    if acknowledged := ACKNOWLEDGEMENT.match(reply):
        reply = PLEASANTRY.sub("", reply[acknowledged.end() :]) or "yes"
    yes = YES.match(reply)
    if not yes or LEFT_TO_THE_USER.search(reply):
        return False
    return not RESERVATION.search(OTHER_MATTER.split(reply[yes.end() :])[0])


def accepted(offer: Grant) -> Iterator[Wish]:
    yield from command_wishes(offer.command) if offer.command else with_means(Wish(offer.act, offer.targets))


def offered(answer: str) -> tuple[Grant, ...]:
    """The acts that the agent's closing question asks leave for. A choice between two offers none."""
    closing = [sentence.text for sentence in sentences(seal(without_blocks(answer)[-4000:]))][-5:]
    grants: list[Grant] = []
    for index in range(max(len(closing) - 3, 0), len(closing)):
        text = closing[index].rstrip("*) ")
        offer = OFFER.search(text)
        is_asking = text.endswith(("?", "？")) or (offer and SAY_THE_WORD.search(text))
        if (
            is_asking
            and not ALTERNATIVE.search(text)
            and not OPEN_QUESTION.search(text[: offer.start() if offer else 6])
        ):
            grants += _offered_in(
                text[offer.end() if offer else 0 :].rstrip("?？.。"), closing[max(index - 2, 0) : index]
            )
    return tuple(dict.fromkeys(grants))


def _offered_in(asked: str, earlier: list[str]) -> Iterator[Grant]:
    before = " ".join(earlier)
    if PLAN_APPROVAL.search(asked):
        yield Grant("write")
    elif vague := VAGUE_OFFER.match(asked):  # "I will push to main. Shall I proceed?"
        commands = [command for code in INLINE_CODE.finditer(before) if is_command(command := content(code[0]))]
        if vague[1] and commands:
            yield Grant("run", command=commands[-1])
        intended = (line[plan.end() :] for line in earlier[::-1] if (plan := INTENTION.search(line)))
        asked = next(intended, asked)
    order = f"can you {asked}" if asked.isascii() else asked
    for wish in (wish for clause in clauses(Sentence(order)) for wish in wishes_of(clause)):
        if wish.act == "delete" and not wish.targets and not wish.tests:
            yield Grant("delete", mentioned_paths(before))
        elif wish.tests:
            yield Grant(wish.act, wish.targets or ("tests/",))
        elif wish.grants or (wish.act == "write" and not asked.startswith("go ahead and")):
            yield wish.grant()
