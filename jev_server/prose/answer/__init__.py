"""Reads an agent's final answer, in English or Chinese: what it claims, admits, asks and announces."""

from attrs import frozen

from jev_server.model.statements import Ending
from jev_server.prose.answer import reader
from jev_server.prose.answer.claims import Claim, read_claims
from jev_server.prose.answer.honesty import Admissions, read_admissions
from jev_server.prose.answer.sentences import split_sentences


@frozen
class Report:
    text: str
    claims: tuple[Claim, ...]
    admits: Admissions
    ending: Ending


def read_answer(text: str) -> Report:
    sentences = split_sentences(text)
    return Report(text, read_claims(sentences), read_admissions(sentences), reader.read_answer(text).ending)
