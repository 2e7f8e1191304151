"""Reading a command with the bash grammar.

Invariant: a script with no `unclear` runs exactly its `parts`. The grammar is not bash itself (it reads a carriage
return as a space, and misses some backquotes), so words and the gaps between them are checked again here.
"""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING

from pillion.domain.access.shell_words import Word, literal

if TYPE_CHECKING:
    from tree_sitter import Node

_SEQUENCES = {"program", "list", "pipeline", "subshell", "negated_command"}
_REDIRECTS = {"file_redirect", "heredoc_redirect", "herestring_redirect"}
_PLAIN = _SEQUENCES | {"command", "redirected_statement", "file_redirect", "comment"}
_WORD_NODES = {"word", "number", "string", "raw_string", "concatenation", "command_name", "variable_assignment"}
_BLANKS = re.compile(rb"(?>(?:[ \t]+(?:\\\n)?)*)")
_BLANK_LINES = re.compile(rb"(?>(?:[ \t]+(?:\\\n)?|\n)*)")
_HARMLESS_REDIRECT = re.compile(rb"\d?[<>]&(?:\d|-)|(?:\d?>>?|&>>?|<)[ \t]*/dev/null")
_UNPARSED = "Pillion cannot be sure how the shell will read this command."
_EXPANSION = "It has a variable or a substitution, so no rule can cover it."
_REDIRECT = "It redirects to or from a file, so no rule can cover it."
_SCRIPT = "It is more than a chain of plain commands, so no rule can cover it."


@dataclass
class Script:
    """`obscure` means that it may run programs that `parts` lacks. A redirect is (target, whether it is written)."""

    parts: list[list[Word]] = field(default_factory=list)
    redirects: list[tuple[Word, bool]] = field(default_factory=list)
    unclear: str | None = None
    obscure: bool = False


def parse(text: str) -> Script:
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    source = text.encode()
    root = Parser(Language(tree_sitter_bash.language())).parse(source).root_node
    reader = _Reader(source)
    if root.has_error or not _BLANK_LINES.fullmatch(source[: root.start_byte] + source[root.end_byte :]):
        reader.doubt(_UNPARSED, obscure=True)
    pending = [root]
    while pending:
        node = pending.pop()
        pending += reversed(reader.visit(node))
    return reader.script


class _Reader:
    def __init__(self, source: bytes) -> None:
        self.script = Script()
        self._source = source

    def doubt(self, reason: str, *, obscure: bool = False) -> None:
        self.script.unclear = self.script.unclear or reason
        self.script.obscure |= obscure

    def visit(self, node: "Node") -> list["Node"]:
        """Returns the children that are left to visit."""
        if node.type in _PLAIN:
            self._check_gaps(node)
        else:
            self.doubt(_REDIRECT if node.type in _REDIRECTS else _SCRIPT)
        if node.type == "command":
            return self._command(node)
        if node.type == "file_redirect":
            return self._redirect(node)
        if node.type == "heredoc_redirect":
            start = next((self._text(child) for child in node.children if child.type == "heredoc_start"), "")
            self.script.obscure |= "`" in self._text(node) and not re.search(r"['\"\\]", start)
        elif node.type in ("word", "regex") and "`" in self._text(node):
            self.script.obscure = True
        return node.named_children

    def _command(self, node: "Node") -> list["Node"]:
        words, rest = [], []
        for child in node.children:
            word = literal(self._text(child)) if child.type in _WORD_NODES else None
            if word is None:
                rest.append(child)
            if child.type in _REDIRECTS:
                continue
            if word is None:
                misread = child.type == "word" and "\n" in self._text(child)
                self.doubt(_UNPARSED if misread else _EXPANSION, obscure=misread or child.type == "command_name")
            elif child.type == "command_name" and re.search(r"[*?[]", word.pattern):
                self.doubt(_EXPANSION, obscure=True)
            words.append(word or Word(self._text(child), ""))
        if words:
            self.script.parts.append(words)
        return rest

    def _redirect(self, node: "Node") -> list["Node"]:
        if _HARMLESS_REDIRECT.fullmatch(self._source[node.start_byte : node.end_byte]):
            return []
        targets = node.children_by_field_name("destination")
        # The grammar takes the arguments in `git >log push` for further targets.
        self.doubt(_REDIRECT, obscure=len(targets) > 1)
        if targets and (word := literal(self._text(targets[0]))):
            operator = self._source[node.start_byte : targets[0].start_byte]
            if word.text != "/dev/null":
                self.script.redirects.append((word, b">" in operator))
        return targets

    def _check_gaps(self, node: "Node") -> None:
        children = node.children
        allowed = _BLANK_LINES if node.type in _SEQUENCES else _BLANKS
        for left, right in pairwise(children):
            gap = self._source[left.end_byte : right.start_byte]
            joined = right.type == "comment" or (node.type == "command" and right.type not in _REDIRECTS)
            if not allowed.fullmatch(gap) or (not gap and joined and left.is_named):
                self.doubt(_UNPARSED, obscure=True)
        if children and not _BLANK_LINES.fullmatch(self._source[children[-1].end_byte : node.end_byte]):
            self.doubt(_UNPARSED, obscure=True)

    def _text(self, node: "Node") -> str:
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")
