"""Which parts of a long text are read: both ends, and from the middle what may set something, while there is room.

Plain prohibitions have room of their own, so that no amount of other text crowds one out. Any other wording that lies
deep in a long paste can be missed.
"""

from jev_server.model.text import Pattern
from jev_server.prose.markdown import Block
from jev_server.prose.prompt.vocabulary import words_of

WHOLE_ENDS = 2000  # So many characters at each end of a text are read whatever they hold.
RESERVE = 5000
SHORTEST = 40
PIECE_END = Pattern(r"(?<=[.!?])\s+|(?<=[。！？])|\n(?![a-z])", 0)
PROHIBITION = Pattern(
    r"(?m)(?:^|[.,;:!—-] |(?:and|but|please|so) |\*\*)(?:do not|don['’]?t|never)\W{1,3}(?:\w+ )?"
    r"(?:modify|edit|change|touch|delete|remove|run|push|force|commit|deploy|publish|release|merge|install|add|open)\b"
    r"|(?:不要|别|禁止).{0,6}(?:改|动|删|跑|运行|推送|提交|部署|发布)",
    0,
)


class Selection:
    """It is given the blocks in order."""

    def __init__(self, blocks: list[Block], room: int) -> None:
        self.position = 0
        self.middle_end = sum(len(block.text) for block in blocks if block.is_prose) - WHOLE_ENDS
        self.room, self.reserve = room, RESERVE if room else 0

    def passes_over(self, block: Block) -> bool:
        size = len(block.text) * block.is_prose
        is_inside = WHOLE_ENDS < self.position < self.middle_end - len(block.text)
        if block.kind == "row" or (is_inside and self.room < SHORTEST and not (size and _prohibits(block.text))):
            self.position += size  # A table only describes.
            return True
        return False

    def passages(self, block: Block, is_listed: bool) -> list[str]:
        """`is_listed`: its heading or lead-in gives it a meaning, so it needs no telling word of its own."""
        return [text for piece in _pieces(block.text) for text in self._taken(piece, is_listed)]

    def _taken(self, piece: str, is_listed: bool) -> list[str]:
        start, self.position = self.position, self.position + len(piece)
        if len(piece) > 2 * WHOLE_ENDS:
            return []
        if start <= WHOLE_ENDS or self.position >= self.middle_end:
            return [piece]
        if len(piece) <= self.room and (is_listed or _has_cues(piece)):
            self.room -= len(piece)
            if not _is_code(piece):
                return [piece]
        parts = list(filter(_prohibits, PIECE_END.split(piece))) if self.reserve > 0 and _prohibits(piece) else []
        self.reserve -= sum(map(len, parts))
        return parts


def _pieces(text: str) -> list[str]:
    """A long block is cut roughly, so that parts can be passed over without tokens being made of them."""
    if len(text) <= WHOLE_ENDS:
        return [text]
    pieces = PIECE_END.split(text)
    return [part for piece in pieces for part in (piece.split("\n") if len(piece) > WHOLE_ENDS else [piece])]


def _has_cues(text: str) -> bool:
    text = " " + text.lower().replace("*", "").replace("n't", "not").replace("n’t", "not")
    return all(any(map(text.__contains__, words_of(cues))) for cues in ("cue-mood", "cue-act"))


def _is_code(text: str) -> bool:
    """Source or a log that was pasted with no fence."""
    return "`" not in text and sum(map(text.count, "{}=[]|\t")) + text.count(";\n") + text.count("()") >= 2


def _prohibits(text: str) -> bool:
    lowered = text.lower()
    return any(map(lowered.__contains__, ("do not", "don", "never", "不要", "别", "禁止"))) and bool(
        PROHIBITION.search(lowered)
    )
