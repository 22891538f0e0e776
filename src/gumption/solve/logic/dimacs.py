"""Propositional clauses, from a DIMACS file or from lists of numbers."""

import re
from collections.abc import Iterable
from itertools import chain
from numbers import Integral
from pathlib import Path

from gumption.core.errors import InputError
from gumption.core.files import read_text
from gumption.core.text import counted

_HEADER = re.compile(r"p\s+cnf\s+(\d{1,12})\s+(\d{1,12})", re.IGNORECASE)
_NOT_A_LITERAL = re.compile(r"(?<!\S)(?![-+]?[0-9]{1,12}(?!\S))\S+")
_MOST_MEGABYTES = 500


def listed_clauses(source: Iterable[Iterable[int]]) -> list[list[int]]:
    clauses = [list(each) if isinstance(each, Iterable) else [0] for each in source]
    if not all(isinstance(each, Integral) and each for each in chain.from_iterable(clauses)):
        raise InputError("A clause is a list of whole numbers other than 0.")
    return [list(map(int, each)) for each in clauses]


def read_dimacs(file: Path) -> tuple[list[list[int]], int]:
    """Also the number of variables that its header declares."""
    header, clauses, unended = None, list[list[int]](), list[int]()
    for number, line in enumerate(read_text(file, _MOST_MEGABYTES).splitlines(), start=1):
        if (text := line.strip()) == "%":  # SATLIB's files end so, before a stray 0.
            break
        if not text or text[0] in "cC#%" or (not header and (header := _HEADER.fullmatch(text))):
            continue
        if wrong := _NOT_A_LITERAL.search(line):
            raise InputError(
                f"{file}, line {number}, column {wrong.start() + 1}: expected a whole number "
                f"or 'p cnf VARIABLES CLAUSES', but found {wrong[0]!r:.40}."
            )
        for literal in map(int, text.split()):
            if literal:
                unended.append(literal)
            else:
                clauses.append(unended)
                unended = []
    clauses += [unended] * bool(unended)
    if header and len(clauses) == int(header[2]) + 1 and not clauses[-1]:
        clauses.pop()
    if header and (len(clauses) < int(header[2]) or not all(clauses[int(header[2]) :])):
        raise InputError(
            f"{file} promises {counted(int(header[2]), 'clause')} and has {len(clauses):,}. "
            "End each with 0, and mend the 'p cnf' line or the file."
        )
    if not header and (unended or not clauses or not all(clauses)):
        raise InputError(f"{file} needs the line 'p cnf VARIABLES CLAUSES', and a 0 after each.")
    return clauses, int(header[1]) if header else 0
