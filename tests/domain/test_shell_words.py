import random
import re
import shlex

import pytest

from pillion.domain.access.shell_words import literal, split
from support.world import ROOT


@pytest.mark.parametrize("source", ["a'", 'a"', "a\\", "'a", 'a"$x"', "'a''"])
def test_a_word_that_is_left_open_or_expands_is_not_literal(source):
    assert (literal(source), split(source), split(f"ls {source}")) == (None, None, None)


def test_words_are_read_as_the_standard_library_reads_them():
    chance = random.Random(1)
    for _ in range(3000):
        source = "".join(chance.choices("ab '\"\\", k=chance.randint(1, 7)))
        try:
            expected = shlex.split(source)
        except ValueError:
            expected = None
        words = split(source)
        assert (words and [word.text for word in words]) == expected, source


def test_no_pattern_repeats_a_group_possessively():
    """Python before 3.11.5, which Debian 12 has, matches `(?:x)*+` wrongly. `(?>(?:x)*)` means the same and works."""
    possessive = re.compile(r"\)(?:[*+?]|\{[\d,]+\})\+")
    assert [file.name for file in (ROOT / "server").rglob("*.py") if possessive.search(file.read_text("utf-8"))] == []
