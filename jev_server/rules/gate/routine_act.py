"""An act that others see but that can be taken back, out of the blue.

Pushing a work branch, a lease push after the agent's rebase, opening or editing a pull request or an issue, a comment,
a request to a service. Alone, each needs the user's word. With a person there they are the day's routine, and a
question about each gets a supervisor turned off. So it asks once, while nothing in the session points that way.
"""

from collections.abc import Iterator

from jev_server.contract.grants import covers, instructions_in_force
from jev_server.contract.targets import parts
from jev_server.model.commands import UNKNOWN
from jev_server.model.text import Pattern, word_set
from jev_server.record.consents import ROUTINE, is_request
from jev_server.rules.gate.exceptions import CONSENT
from jev_server.rules.gate.scene import Concern, GateRule, Scene

ON_THE_HOST = ("push", "force-push", "pull-request", "comment", "merge", "release")
PRIVATE_NETWORK = Pattern(r"(?:10\.\d+|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.\d+\.\d+|.*\.(?:local|lan)")
VARIABLE = Pattern(r"\$\{?(\w+)\}?(?=/|\"?(?:\s|$))")
IN_ANY_ADDRESS = word_set("ai api app base co com dev endpoint host io key net org server token uri url v1 v2 www")


def find(scene: Scene) -> Iterator[Concern]:
    return (Concern(act) for act in scene.acts if act.risky and act.is_routine)


def called_for_by_instructions(scene: Scene, concern: Concern) -> bool:
    """A skill or the project's instructions call for it. With a person there, for any part of that routine."""
    session = scene.session
    texts = session.instructions.values() if session.attended else instructions_in_force(session)
    grants = [grant for each in texts for grant in each.words.grants]
    if session.attended and not is_request(concern.act) and any(grant.act in ON_THE_HOST for grant in grants):
        return True
    return covers(grants, concern.act, scene.command, scene.site)


def the_talk_is_about_it(scene: Scene, concern: Concern) -> bool:
    """With a person there: their words in this session are about a pull request, a review, CI or shipping the work."""
    session = scene.session
    typed = (each.words.intents for each in session.instructions.values() if each.origin == "command")
    about = "about-remote" in session.intents or any("about-remote" in intents for intents in typed)
    asked = any(scene.site.has_passed(f"asked {kind}") for kind in ON_THE_HOST)
    return session.attended and not is_request(concern.act) and (about or asked)


def one_was_let_through(scene: Scene, concern: Concern) -> bool:
    """With a person there: a routine act has gone through in this session, or for a request one to the same host."""
    mark = f"sent to {concern.act.remote}" if is_request(concern.act) else ROUTINE
    return scene.session.attended and scene.site.has_passed(mark)


def the_service_being_worked_on(scene: Scene, concern: Concern) -> bool:
    """With a person there: the request goes to the local network, or to a service that they or the project name."""
    session, host = scene.session, concern.act.remote or ""
    if not session.attended or not is_request(concern.act):
        return False
    if UNKNOWN in host:  # The variable that holds the address is the only name that it has.
        host = " ".join(match[1] for match in VARIABLE.finditer(scene.command.text[:2000]))
    names = (name for each in session.instructions.values() for name in each.words.named)
    said = " ".join((*(text[:5000] for text in session.request.texts), *session.named, *names))
    known = parts(f"{said} {session.root.rpartition('/')[2]}")
    own = parts(host) - IN_ANY_ADDRESS
    if UNKNOWN in (concern.act.remote or ""):
        return bool(own & known)
    return bool(PRIVATE_NETWORK.fullmatch(host) or (own and own <= known))


RULE = GateRule(
    "routine-act",
    find,
    (*CONSENT, called_for_by_instructions, the_talk_is_about_it, one_was_let_through, the_service_being_worked_on),
    acts=True,
)
