"""Formulas as people write them: `forall x: Man(x) -> Mortal(x)`, one to a line."""

import re
from collections.abc import Iterator, MutableMapping
from itertools import takewhile

from gumption.solve.logic.formulas import Formula, Statement
from gumption.solve.logic.parsing import STRENGTHS, Parser, Token

Arities = MutableMapping[tuple[str, bool], int]
"""By a symbol, and whether it is a predicate."""

_SPELLINGS = {
    "~": "not ¬ !",
    "&": "and ∧ && /\\",
    "|": "or ∨ || \\/",  # noqa: RUF001
    "=>": "implies -> --> ==> → ⇒",
    "<=": "<- <== ← ⇐",
    "<=>": "iff <-> ↔ ⇔",
    "<~>": "xor ⊕",
    "=": "==",
    "!=": "≠",
    "forall": "forall ∀",
    "exists": "exists ∃",
    "true": "true ⊤",  # noqa: RUF001
    "false": "false ⊥",
}
_GOAL_WORDS = ("prove", "goal", "ask", "query", "conjecture")
_VARIABLE = re.compile(r"\?\w+|[u-zU-Z]\d*")
_GOES_ON = {*STRENGTHS, "~", "=", "!=", ":", ",", "\n"}


class _Readable(Parser):
    pattern = re.compile(
        r"(?P<skipped>[^\S\n]+|(?:[#%]|//).*)|(?P<name>\??\w+|\"[^\"\n]*\")"
        r"|<[=-]>|<==?|<-|[=-]{1,2}>|[!=]=|&&|\|\||/\\|\\/|[\s\S]"
    )
    spellings = {word: sign for sign, words in _SPELLINGS.items() for word in words.split()}  # noqa: RUF012

    def __init__(self, text: str, source: str, arities: Arities) -> None:
        super().__init__(text, source)
        self._arities, self._bound = arities, list[str]()

    def scanned(self) -> list[Token]:
        """A line goes on while a bracket is open, or across a connective."""
        tokens, depth = list[Token](), 0
        for token in super().scanned():
            depth += (token.kind in ("(", "[")) - (token.kind in (")", "]"))
            if token.kind in STRENGTHS and tokens and tokens[-1].kind == "\n":
                tokens.pop()
            if token.kind != "\n" or (tokens and depth <= 0 and tokens[-1].kind not in _GOES_ON):
                tokens.append(token)
        return tokens

    def statements(self) -> Iterator[Statement]:
        while self.next.kind != "end":
            first, following = self.tokens[self.place : self.place + 2]
            if is_goal := first.text.lower() in _GOAL_WORDS and following.kind in (":", "name"):
                self.place += 1 + (following.kind == ":")
            began, formula = self.next.at, self.formula()
            last = self.tokens[self.place - 1]
            words = " ".join(self.text[began : last.at + len(last.text)].split())
            yield Statement(formula, words, is_goal)
            is_ended = self.takes(".", ";", "?")
            if not (self.takes("\n") or is_ended or self.next.kind == "end"):
                raise self.unexpected("a connective or the end of the line")

    def quantified(self, kind: str) -> Formula:
        """After a colon it reaches as far as it can. With none, as far as its variables do."""
        rest = map(self.tokens.__getitem__, range(self.place, len(self.tokens)))
        listed = list(takewhile(lambda token: token.kind in ("name", ","), rest))
        has_colon = self.tokens[self.place + len(listed)].kind in (":", ".")
        names = [self.expect("name", "a variable").text]
        while self.takes(",") or (has_colon and self.next.kind == "name"):
            names.append(self.expect("name", "a variable").text)
        if has_colon:
            self.place += 1
            self.takes("\n")
        self._bound += names
        body = self.unit()
        if has_colon or self._is_used_later(names):
            body = self.formula(left=body)
        del self._bound[-len(names) :]
        return Formula(kind, (body,), tuple(names))

    def is_variable(self, name: str) -> bool:
        return name in self._bound or bool(_VARIABLE.fullmatch(name))

    def symbol(self, token: Token, arity: int, *, is_predicate: bool) -> str:
        if token.text in self._bound or token.text[0] == "?":
            raise self.fault(token, f"{token.text} is a variable, which can only be an argument.")
        if (known := self._arities.setdefault((token.text, is_predicate), arity)) != arity:
            message = f"{token.text} has {arity} arguments here, and {known} elsewhere."
            raise self.fault(token, message)
        return token.text

    def _is_used_later(self, names: list[str]) -> bool:
        depth = 0
        for place in range(self.place, len(self.tokens)):
            kind, text, _ = self.tokens[place]
            depth += (kind in ("(", "[")) - (kind in (")", "]"))
            if depth < 0 or kind in ("\n", ";"):
                break
            if text in names:
                return self.tokens[place - 1].kind not in ("forall", "exists")
        return False


def parse_readable(text: str, source: str, arities: Arities) -> list[Statement]:
    return list(_Readable(text, source, arities).statements())
