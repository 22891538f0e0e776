"""What the two notations share: tokens that know their place, connectives and terms."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import ClassVar, NamedTuple

from gumption.core.errors import InputError
from gumption.solve.logic.formulas import FALSE, TRUE, Formula, atom, negation
from gumption.solve.logic.terms import EQUALS, Term

STRENGTHS = {"&": 4, "~&": 4, "|": 3, "~|": 3, "<~>": 3, "=>": 2, "<=": 2, "<=>": 1}
_ASSOCIATIVE = ("&", "|", "<=>", "<~>")
_DEEPEST = 120


class Token(NamedTuple):
    kind: str
    """name, end, or a sign in its TPTP spelling."""
    text: str
    at: int


class Parser(ABC):
    """By precedence climbing. A notation supplies its tokens, variables and quantifiers."""

    pattern: ClassVar[re.Pattern[str]]
    """Its groups are `skipped` and `name`, and anything else is a sign."""
    spellings: ClassVar[Mapping[str, str]]

    def __init__(self, text: str, source: str) -> None:
        self.text, self.source = unicodedata.normalize("NFC", "\n".join(text.splitlines())), source
        self.place = self._depth = 0
        self.tokens = [*self.scanned(), Token("end", "", len(self.text.rstrip()))]

    def scanned(self) -> Iterable[Token]:
        for found in self.pattern.finditer(self.text):
            if found.lastgroup != "skipped":
                kind = self.spellings.get(found[0].lower(), found.lastgroup or found[0])
                yield Token(kind, found[0], found.start())

    @abstractmethod
    def quantified(self, kind: str) -> Formula: ...

    @abstractmethod
    def is_variable(self, name: str) -> bool: ...

    @abstractmethod
    def symbol(self, token: Token, arity: int, *, is_predicate: bool) -> str: ...

    @property
    def next(self) -> Token:
        return self.tokens[self.place]

    def takes(self, *kinds: str) -> bool:
        if found := self.next.kind in kinds:
            self.place += 1
        return found

    def expect(self, kind: str, wanted: str = "") -> Token:
        if not self.takes(kind):
            raise self.unexpected(wanted or repr(kind))
        return self.tokens[self.place - 1]

    def unexpected(self, wanted: str) -> InputError:
        found = repr(self.next.text[:40]) if self.next.text.strip() else "the end"
        return self.fault(self.next, f"expected {wanted}, but found {found}.")

    def fault(self, token: Token, message: str) -> InputError:
        line, column = (
            self.text.count("\n", 0, token.at) + 1,
            token.at - self.text.rfind("\n", 0, token.at),
        )
        return InputError(f"{self.source}, line {line}, column {column}: {message}")

    def formula(self, weakest: int = 0, left: Formula | None = None) -> Formula:
        left, before = left or self.unit(), self._depth
        while (strength := STRENGTHS.get(sign := self.next.kind, 0)) > weakest:
            parts = [left]
            while self.takes(sign):
                self._go_deeper(len(parts) == 1 or sign not in _ASSOCIATIVE)
                parts.append(self.formula(strength - (sign == "=>")))
            left = _joined(sign, parts)
        self._depth = before
        return left

    def unit(self) -> Formula:
        self._go_deeper(1)
        kind = self.next.kind
        if self.takes("~"):
            found = negation(self.unit())
        elif self.takes("forall", "exists"):
            found = self.quantified(kind)
        elif self.takes("true", "false"):
            found = TRUE if kind == "true" else FALSE
        elif self.takes("(", "["):
            found = self.formula()
            self.expect(closing := ")" if kind == "(" else "]", f"a connective or {closing!r}")
        elif kind == "name":
            found = self._atom()
        else:
            raise self.unexpected("a formula")
        self._depth -= 1
        return found

    def term(self) -> Term:
        return self._finished(self.expect("name", "a term"), self._arguments())

    def _atom(self) -> Formula:
        token, arguments = self.expect("name"), self._arguments()
        sign = self.next.kind
        if not self.takes("=", "!="):
            return atom((self.symbol(token, len(arguments), is_predicate=True), *arguments))
        equation = atom((EQUALS, self._finished(token, arguments), self.term()))
        return equation if sign == "=" else negation(equation)

    def _arguments(self) -> list[Term]:
        if not self.takes("("):
            return []
        self._go_deeper(1)
        arguments = [self.term()]
        while self.takes(","):
            arguments.append(self.term())
        self.expect(")", "',' or ')'")
        self._depth -= 1
        return arguments

    def _finished(self, token: Token, arguments: list[Term]) -> Term:
        if not arguments and self.is_variable(token.text):
            return token.text
        return self.symbol(token, len(arguments), is_predicate=False), *arguments

    def _go_deeper(self, levels: int) -> None:
        self._depth += levels
        if self._depth > _DEEPEST:
            raise self.fault(self.next, f"this is nested more than {_DEEPEST} deep.")


def _joined(sign: str, parts: list[Formula]) -> Formula:
    if len(parts) == 1:
        return parts[0]
    if sign in ("&", "|"):
        return Formula("and" if sign == "&" else "or", tuple(parts))
    split = len(parts) // 2 if sign in _ASSOCIATIVE else -1
    left, right = _joined(sign, parts[:split]), _joined(sign, parts[split:])
    return {
        "=>": Formula("or", (negation(left), right)),
        "<=": Formula("or", (left, negation(right))),
        "<=>": Formula("iff", (left, right)),
        "<~>": negation(Formula("iff", (left, right))),
        "~&": negation(Formula("and", (left, right))),
        "~|": negation(Formula("or", (left, right))),
    }[sign]
