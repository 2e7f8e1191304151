"""A line of code as tokens. No grammar is used, so this works for every language and for half-written code."""

import re
from collections.abc import Sequence
from functools import lru_cache

Tokens = tuple[str, ...]

OPENERS = {"(": ")", "[": "]", "{": "}"}
CLOSERS = frozenset(OPENERS.values())
_TOKEN = re.compile(r"\w+|\s+|[=!]==?|[<>:+\-|&?]=|[-=]>|::|&&|\|\||.")
_COMMENT = re.compile(r"(?:^|\s)(?://|#[\s:]|/\*|--\s)|^\s*\*\s")
_STRING = re.compile(r"""(["'`])(?>(?:\\.|(?!\1).)*)\1""")


@lru_cache(maxsize=512)
def tokenize(line: str) -> Tokens:
    return tuple(_TOKEN.findall(line))


def is_word(token: str) -> bool:
    return token[:1].isalnum() or token[:1] == "_"


def is_name(token: str) -> bool:
    return is_word(token) and not token[0].isdigit()


def imbalance(tokens: Sequence[str]) -> tuple[int, int]:
    """How many brackets are closed here but opened earlier, and how many are left open."""
    closed = depth = 0
    for token in tokens:
        if token in OPENERS:
            depth += 1
        elif token in CLOSERS:
            closed, depth = (closed, depth - 1) if depth else (closed + 1, 0)
    return closed, depth


def bracket_pairs(tokens: Tokens) -> dict[int, int]:
    """The indices of the brackets that open and close on this line. Inner pairs come first."""
    pairs, waiting = {}, []
    for index, token in enumerate(tokens):
        if token in OPENERS:
            waiting.append(index)
        elif token in CLOSERS and waiting:
            pairs[waiting.pop()] = index
    return pairs


def shared_start(first: Sequence[object], second: Sequence[object]) -> int:
    """How many leading elements the two have in common."""
    differing = (index for index, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differing, min(len(first), len(second)))


def shared_ends(first: Sequence[object], second: Sequence[object]) -> tuple[int, int]:
    """How many leading elements the two have in common, and how many trailing ones after those."""
    head = shared_start(first, second)
    return head, shared_start(first[head:][::-1], second[head:][::-1])


def setting_of(tokens: Tokens, index: int) -> str:
    """Whether a token stands in `code`, a `comment` or a `string`, as far as its own line tells."""
    line, column = "".join(tokens), sum(map(len, tokens[:index]))
    if _COMMENT.search(without_strings(line[:column])):
        return "comment"
    return "string" if any(found.start() < column < found.end() for found in _STRING.finditer(line)) else "code"


def without_strings(line: str) -> str:
    return _STRING.sub("0", line)


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())
