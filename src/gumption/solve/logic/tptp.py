"""The TPTP library's notations FOF and CNF."""

import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path

from gumption.core.files import is_file, read_text
from gumption.solve.logic.formulas import Formula, Statement, atom, atoms_in, closed, negation
from gumption.solve.logic.parsing import Parser, Token
from gumption.solve.logic.terms import EQUALS, Term, subterms

SIGNATURE = re.compile(r"(?<![^\r\n])[ \t]*(fof|cnf|tff|thf|tcf|include)\s*\(")
MOST_MEGABYTES = 20

_MOST_PAIRED = 30
_GOALS = ["conjecture", "question"]
_ROLES = [*_GOALS, "axiom", "hypothesis", "definition", "assumption", "lemma", "theorem"]
_ROLES += ["corollary", "negated_conjecture", "plain"]


class _Tptp(Parser):
    pattern = re.compile(
        r"(?P<skipped>\s+|%.*|/\*[\s\S]*?\*/)"
        r"|(?P<name>[-+]?\d[\w./]*\w|[-+]\d|\$*\w+|'(?:[^'\\\n]|\\.)*'|\"(?:[^\"\\\n]|\\.)*\")"
        r"|<[=~]>|=>|<=|~[|&]|!=|."
    )
    spellings = {"!": "forall", "?": "exists", "$true": "true", "$false": "false"}  # noqa: RUF012

    def statements(self, files: tuple[Path, ...]) -> Iterator[Statement]:
        """`files` are this one, and those that led to it."""
        while self.next.kind != "end":
            if self.next.text not in ("fof", "cnf", "include"):
                raise self.unexpected("fof, cnf or include")
            language, _, name = self.expect("name"), self.expect("("), self.expect("name", "a name")
            if language.text == "include":
                yield from self._included(name, files)
            else:
                yield self._statement(name.text)
            self.expect(")", "a connective or ')'")
            self.expect(".")

    def quantified(self, kind: str) -> Formula:
        names = self._listed()
        if wrong := [each for each in names if not self.is_variable(each.text)]:
            raise self.fault(wrong[0], "a variable must begin with a capital letter.")
        self.expect(":")
        return Formula(kind, (self.unit(),), tuple(each.text for each in names))

    def is_variable(self, name: str) -> bool:
        return name[0].isupper()

    def symbol(self, token: Token, arity: int, *, is_predicate: bool) -> str:
        if self.is_variable(token.text):
            raise self.fault(token, f"{token.text} is a variable, since it begins with a capital.")
        if token.text[0] == "$":
            raise self.fault(token, f"{token.text} is not supported.")
        return token.text[1:-1] if re.fullmatch(r"'[a-z]\w*'", token.text) else token.text

    def _statement(self, name: str) -> Statement:
        self.expect(",")
        if (role := self.next.text) not in _ROLES:
            raise self.unexpected("a role, such as axiom or conjecture")
        self.place += 1
        self.expect(",")
        formula, depth = closed(self.formula()), 0
        if self.next.kind == ",":  # Annotations follow.
            while self.next.kind != "end" and (depth or self.next.kind != ")"):
                depth += (self.next.kind == "(") - (self.next.kind == ")")
                self.place += 1
        return Statement(formula, name, role in _GOALS)

    def _listed(self) -> list[Token]:
        self.expect("[")
        names = [self.expect("name", "a name")]
        while self.takes(","):
            names.append(self.expect("name", "a name"))
        self.expect("]", "',' or ']'")
        return names

    def _included(self, name: Token, files: tuple[Path, ...]) -> Iterator[Statement]:
        wanted = {each.text for each in self._listed()} if self.takes(",") else None
        folder = files[-1].parent if files else Path.cwd()
        folders = [folder, *folder.parents[:2], Path(os.environ.get("TPTP", folder))]
        places = (Path(each, name.text.strip("'")) for each in folders)
        if not (file := next(map(Path.resolve, filter(is_file, places)), None)):
            raise self.fault(
                name, f"{name.text} is not beside it. Set TPTP to the library's folder."
            )
        if file in files:
            raise self.fault(name, f"{name.text} includes itself.")
        found = _Tptp(read_text(file, MOST_MEGABYTES), str(file)).statements((*files, file))
        return (each for each in found if wanted is None or each.name in wanted)


def parse_tptp(text: str, source: str, file: Path | None = None) -> list[Statement]:
    statements = list(_Tptp(text, source).statements((file.resolve(),) if file else ()))
    return statements + _distinct_objects(statements)


def _distinct_objects(statements: list[Statement]) -> list[Statement]:
    """In TPTP, no two whole numbers are equal, and no two names in double quotes."""
    atoms = [each for statement in statements for each in atoms_in(statement.formula)]
    if not any(each[0] == EQUALS for each in atoms):
        return []
    terms = dict.fromkeys(term for each in atoms for place, term in subterms(each) if place)
    objects = [term for term in terms if re.fullmatch(r'".*"|0|-?[1-9]\d*', term[0])]
    return [Statement(formula, "distinct objects") for formula in _all_different(objects)]


def _all_different(objects: list[Term]) -> Iterator[Formula]:
    """Many have too many pairs. They are numbered instead, and any two differ in a binary digit."""
    if len(objects) <= _MOST_PAIRED:
        yield from (negation(atom((EQUALS, *pair))) for pair in itertools.combinations(objects, 2))
        return
    for digit in range(len(objects).bit_length()):
        for number, term in enumerate(objects):
            is_set = atom((f"$digit{digit}", term))
            yield is_set if number >> digit & 1 else negation(is_set)
