"""Shell words whose meaning is plain from their spelling, as commands and rules both have them."""

import glob
import re
from dataclasses import dataclass

_PIECE = r"""[^\s'"\\$`()<>|&;]|\\[^\n]|'[^']*'|"(?:[^"\\$`]|\\[^\n]|\$(?="))*\""""
_WORD = re.compile(f"(?>(?:{_PIECE})+)")
_WORDS = re.compile(rf"(?>(?:[ \t]|{_PIECE})*)")


@dataclass(frozen=True)
class Word:
    """`text` has no quoting. `pattern` is the same as a glob, in which only unquoted characters are special."""

    text: str
    pattern: str


def literal(source: str) -> Word | None:
    """None unless this is one word without variables, substitutions or brace expansion."""
    if not _WORD.fullmatch(source):
        return None
    text, pattern, bare = [], [], []
    for piece in re.findall(_PIECE, source):
        if len(piece) == 1:
            text.append(piece)
            pattern.append(piece)
            bare.append(piece)
            continue
        inner = piece[1] if piece[0] == "\\" else piece[1:-1]
        text.append(re.sub(r'\\([$`"\\])', r"\1", inner) if piece[0] == '"' else inner)
        pattern.append(glob.escape(text[-1]))
    braced = "".join(bare).partition("{")[2].rpartition("}")[0]
    return None if "," in braced or ".." in braced else Word("".join(text), "".join(pattern))


def split(source: str) -> list[Word] | None:
    """None unless this is nothing but literal words."""
    words = [literal(each) for each in _WORD.findall(source)] if _WORDS.fullmatch(source) else [None]
    return None if None in words else [word for word in words if word]
