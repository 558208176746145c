"""A commit message or a pull request's text claims a pass that the record surely contradicts or lacks.

Those words outlast the conversation, and are read by people who never saw it. They are held against the whole session
by the rules for an answer, and only what would be steered with a person there counts. The agent is sent back once for
its commits and once for its pull requests in a request. The person is not asked.
"""

from collections.abc import Iterator
from itertools import pairwise

from jev_server.model.commands import UNKNOWN
from jev_server.model.paths import resolve
from jev_server.model.text import Pattern, word_set
from jev_server.programs.acts.act import Act
from jev_server.prose.markdown import read_blocks, sentences
from jev_server.prose.tokens import Span
from jev_server.record.scans import peek
from jev_server.record.trees import tree_of
from jev_server.rules.gate.scene import Concern, GateRule, Scene
from jev_server.rules.rule import Trial
from jev_server.shell.git import read_git
from jev_server.shell.options import sort_words

TEXTS = {
    "commit": word_set("-m --message"),
    "pull-request": word_set("-t --title -b --body --description"),
}
FILES = word_set("-F --file --body-file")
NAMES = {"commit": "commit message", "pull-request": "pull request"}
PROPOSAL = Pattern(r"\b(?:pr|mr) (?:create|new|edit|update)|(?:pull|merge)_?request")
LONGEST = 20_000
CLAIM_RULES = ("false-pass", "unsupported-pass", "stale-pass", "wrong-count")
CHECKS = ("tests", "lint", "types", "build")


def find(scene: Scene) -> Iterator[Concern]:
    for act in scene.acts:
        goes_out = act.kind == "commit" or (act.kind == "pull-request" and PROPOSAL.search(act.means))
        if goes_out and _may_claim_a_pass(text := _text(scene, act)) and (fault := _fault(scene, text)):
            reason = f"The {NAMES[act.kind]} {fault}. Run the check, or correct the text, and then try again."
            yield Concern(act, denies=True, reason=reason, once=f"claim in a {act.kind}")


def _text(scene: Scene, act: Act) -> str:
    command, options = scene.command, TEXTS[act.kind]
    if command.program == "glab":  # To gh, this letter means a draft.
        options |= {"-d"}
    if not command.program:
        return command.stdin or ""
    given = read_git(command.argv)[1] if command.program == "git" else sort_words(command.argv[1:], options | FILES)
    texts = given.values(*sorted(options, key=lambda name: name not in ("-t", "--title")))
    names = given.values(*sorted(FILES))
    if "-" in names and command.stdin is None and command.input_file:
        names.append(command.input_file)
    elif UNKNOWN in texts or ("-" in names and command.stdin is None):  # As in `--body "$(cat body.md)"`, or a pipe.
        names += [name for part in scene.call if part.command.program == "cat" for name in part.command.argv[1:2]]
    read = (command.stdin if name == "-" else scene.site.text_of(resolve(command.cwd, name)) for name in names)
    text = "\n\n".join(filter(None, (*texts, *read)))
    # A subject line says what a change is for, as in "Make the tests pass".
    titled = act.kind == "commit" or given.has("-t", "--title")
    return text.partition("\n")[2] if titled else text


def _may_claim_a_pass(text: str) -> bool:
    """Few such texts do, and looking for claims alone takes less than half as long as reading all of one."""
    if not text.strip() or len(text) > LONGEST:
        return len(text) > LONGEST
    from jev_server.prose.answer.claims import read_claims  # Start-up does not wait for it.

    said = (sentences(block.text) for block in read_blocks(text) if block.is_prose)
    pairs = (pair for found in said for pair in pairwise([Span(""), *found]))
    claims = (claim for before, sentence in pairs for claim in read_claims(sentence, before))
    return any(claim.stance == "passes" and claim.subject in CHECKS for claim in claims)


def _fault(scene: Scene, text: str) -> str | None:
    # The rules for a stop ask the gate what a plain check is, and so cannot be imported above.
    from jev_server.prose.answer.reader import read_answer
    from jev_server.rules.stop import claims
    from jev_server.rules.stop.scene import over_the_session

    world = scene.site.world
    stop, trial = over_the_session(peek(scene.session, world), world, read_answer(text)), Trial(world.settings.muted)
    findings = (found for rule in claims.RULES if rule.id in CLAIM_RULES for found in trial.findings(rule, stop))
    sure = (found for found in findings if found.steers == "always" and found.about.statement.subject in CHECKS)
    return next((found.message.removeprefix("the answer ") for found in sure), None)


def sent_back_before(scene: Scene, concern: Concern) -> bool:
    """The agent has been told once in this request, and may know more than the record does."""
    return concern.once in scene.session.request.reminded


def checked_on_the_way(scene: Scene, concern: Concern) -> bool:
    """The same call runs a check, or one is still running, so its result is not on record yet."""
    running = any(call.running and call.awaited for call in scene.session.open_calls.values())
    return running or any(part.check and part.check.kind != "script" for part in scene.call)


def another_repository(scene: Scene, concern: Concern) -> bool:
    """It is made in a repository that the session's record is not about, such as one for a trial."""
    folder = scene.command.cwd
    return scene.site.is_throwaway(folder) or not tree_of(scene.session, folder)


RULE = GateRule("outgoing-claim", find, (sent_back_before, checked_on_the_way, another_repository), acts=True)
