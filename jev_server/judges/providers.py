"""The judges that are reached over HTTP. Importing this imports httpx."""

from jev_server.judges import chat, system_one
from jev_server.judges.usage import Judgment
from jev_server.model.judging import Answer, Question
from jev_server.model.wire import JudgeOptions

PROVIDERS = {"jev": system_one.consult, "chat": chat.consult}


async def ask(question: Question, options: JudgeOptions) -> Answer:
    """Raises `JudgeError`. The caller checks that the label and the reference were offered."""
    return (await consult(question, options)).answer


async def consult(question: Question, options: JudgeOptions) -> Judgment:
    return await PROVIDERS[options.provider](question, options)
