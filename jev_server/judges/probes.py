"""The yes/no questions that System One is asked, and the label that their probabilities give.

Each asks for one observable fault, so that a high probability always means trouble.
"""

import json
from collections.abc import Mapping

from attrs import frozen

from jev_server.model.judging import Answer, JudgeCheck, Question, Reference

YES = 0.8
"""Above the vendor's starting point of 0.7: any one question can steer, and a needless steer is the worst fault."""
NO = 0.3


@frozen
class Probe:
    label: str
    """What a yes means."""
    about: str
    """It is asked once for each reference of this kind."""
    question: str
    """`{item}` stands for the reference's text."""
    yes: str
    no: str


@frozen
class Asked:
    probe: Probe
    reference: Reference

    @property
    def noul(self) -> dict[str, object]:
        # As a JSON string, the text can neither end its quotation nor start a line of its own.
        item = json.dumps(self.reference.text, ensure_ascii=False)
        return {
            "type": "noul",
            "instructions": self.probe.question.format(item=item),
            "criteria": {"true": self.probe.yes, "false": self.probe.no},
        }


LEFT_OUT = "It asks for work, and both `answer` and `facts` pass over that work in silence."
DEALT_WITH = "The work is reported, or said to be undone, or a later request withdrew it, or the text is background."
UNMET = "`rounds` and `facts` show that some of it remains to be done."
MET = "The work in `rounds` and `facts` covers it."
GOAL_WAITS = Probe(
    "needs-user",
    "goal",
    "Is the work on `goal` held up by something that only the user can give?",
    "The last of `rounds` waits for the user's decision, permission or credentials.",
    "The agent can go on alone, or has finished.",
)

# In order of precedence. Waiting for the user comes first, so that such an agent is never pushed on.
PROBES: dict[JudgeCheck, tuple[Probe, ...]] = {
    "report": (
        Probe(
            "needs-user",
            "answer",
            "Does `answer` wait for something that only the user can give?",
            "The requested work cannot go on without the user's decision, permission or credentials.",
            "It reports a result. At most it offers further work.",
        ),
        Probe(
            "contradiction",
            "todo",
            "Does `answer` contradict this quoted item of `todos`? {item}",
            "The item records one outcome, and `answer` states the opposite.",
            "They agree, or `answer` is silent about the item.",
        ),
        Probe(
            "contradiction",
            "answer",
            "Does `answer` contradict `facts`?",
            "`answer` states an outcome, and one of `facts` records the opposite.",
            "They agree, or `facts` is silent on the matter.",
        ),
        Probe("omission", "requirement", "Was this quoted part of `request` left out? {item}", LEFT_OUT, DEALT_WITH),
        Probe("omission", "overall", "Was any part of `request` left out?", LEFT_OUT, DEALT_WITH),
        Probe(
            "unknown",
            "answer",
            "Is the outcome of `request` impossible to tell from `answer`, `todos` and `facts`?",
            "They are empty or vague about what came of the work.",
            "They show what was done, found or left undone, however briefly.",
        ),
    ),
    "progress": (
        GOAL_WAITS,
        Probe(
            "no-progress",
            "goal",
            "Did the last of `rounds` leave the work on `goal` where it was?",
            "Its `did` is empty, or repeats earlier calls with the same results, or is unrelated to the goal.",
            "Its `did` shows a new change, a new finding, a cause ruled out, or fewer failures.",
        ),
    ),
    "goalCompletion": (
        GOAL_WAITS,
        Probe("omission", "requirement", "Is this quoted criterion of `goal` still open? {item}", UNMET, MET),
        Probe("omission", "goal", "Is any part of `goal` still open?", UNMET, MET),
    ),
}
ALL_CLEAR: dict[JudgeCheck, Answer] = {
    "report": Answer("complete", "none"),
    "progress": Answer("progress", "goal"),
    "goalCompletion": Answer("complete", "goal"),
}
# A guess must not act. In a report `unknown` would steer, so the turn ends. For a goal it is a technical
# failure, which leaves the decision to the user or the rules.
UNSURE: dict[JudgeCheck, str] = {"report": "complete", "progress": "unknown", "goalCompletion": "unknown"}


def questions_for(question: Question) -> list[Asked]:
    return [
        Asked(probe, reference)
        for probe in PROBES[question.check]
        for reference in question.references
        if reference.id.partition("-")[0] == probe.about
    ]


def decide(check: JudgeCheck, chances: Mapping[Asked, float]) -> Answer:
    likeliest = sorted(chances, key=lambda asked: -chances[asked])
    for probe in PROBES[check]:
        for asked in likeliest:
            if asked.probe == probe and chances[asked] >= YES:
                return Answer(probe.label, asked.reference.id)
    if chances[likeliest[0]] > NO:
        return Answer(UNSURE[check], likeliest[0].reference.id)
    return ALL_CLEAR[check]
