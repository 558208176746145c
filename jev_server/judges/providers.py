"""The judges that the server reaches by itself."""

import os
from collections.abc import Mapping

from jev_server.judges.usage import Judgment
from jev_server.model.judging import Question
from jev_server.model.wire import JudgeOptions

PROVIDERS = ("host", "jev", "chat")


async def consult(
    question: Question, options: JudgeOptions, environment: Mapping[str, str] = os.environ, host: str | None = None
) -> Judgment:
    """Raises `JudgeError`. The caller checks that the label and the reference were offered."""
    if options.provider == "host":
        from jev_server.judges.host import consult as ask_host

        return await ask_host(question, options, environment, host)
    from jev_server.judges import chat, system_one  # They bring httpx, which most users never need.

    ask = chat.consult if options.provider == "chat" else system_one.consult
    return await ask(question, options, environment)
