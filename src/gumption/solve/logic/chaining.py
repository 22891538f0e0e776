"""Forward and backward chaining, for clauses with at most one positive literal.

Both match rules' conditions against facts, one at a time. Forward starts with every rule. Backward
starts with the goal, and brings in a rule only when a condition asks for its conclusion. Nothing
is asked twice, so a rule may call itself (Earley deduction; Pereira and Warren 1983).
"""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gumption.solve.logic.clauses import ANSWER, Clause, Literals, numbered
from gumption.solve.logic.saturation import Findings, Method, size_limit
from gumption.solve.logic.terms import EQUALS, Index, Term, bound, renamed, unify, weight


class _Attempt(NamedTuple):
    left: Literals
    """The conditions that remain, and then any conclusion."""
    rule: Clause
    premises: tuple[Clause, ...] = ()


def is_horn(clause: Clause) -> bool:
    has_equality = any(term[0] == EQUALS for _, term in clause.literals)
    return sum(sign for sign, _ in clause.literals) <= 1 and not has_equality


def chain(clauses: Sequence[Clause], findings: Findings, *, backward: bool) -> Method:
    """It finds every answer to a question."""
    name = "backward chaining" if backward else "forward chaining"
    agenda, rules = deque[_Attempt](), Index[_Attempt]()
    for clause in clauses:
        rule = _Attempt(numbered(sorted(clause.literals, key=lambda each: each[0])), clause)
        if backward and rule.left and rule.left[-1][0] and rule.left[-1][1][0] != ANSWER:
            rules.add(rule.left[-1][1], rule)
        else:
            agenda.append(rule)
    facts, waiting = Index[tuple[Term, Clause]](), Index[_Attempt]()
    seen, asked, known = set[Literals](), set[Term](), list[Clause]()
    heaviest, is_complete = size_limit(clauses), True
    while agenda:
        yield
        if (attempt := agenda.popleft()).left in seen:
            continue
        seen.add(attempt.left)
        findings.generated += 1
        if any(weight(term) > heaviest for _, term in attempt.left):
            is_complete = False
        elif attempt.left and not attempt.left[0][0]:
            waiting.add(condition := attempt.left[0][1], attempt)
            for apart, fact in facts.near(condition):
                agenda += _advanced(attempt, apart, fact)
            if (wish := renamed(condition, {}, -1)) not in asked:
                asked.add(wish)
                agenda += _called(wish, rules)
        elif (fact := _concluded(attempt)).is_contradiction:
            findings.method = name
            findings.refutations.append(fact)
            if not fact.literals:
                return True
        else:
            known.append(fact)
            facts.add(apart := renamed(fact.literals[0][1], {}, -1), (apart, fact))
            for other in waiting.near(apart):
                agenda += _advanced(other, apart, fact)
    findings.method, findings.closure = name, known
    return is_complete


def _advanced(attempt: _Attempt, atom: Term, fact: Clause) -> Iterator[_Attempt]:
    if (binding := unify(attempt.left[0][1], atom)) is not None:
        left = numbered((sign, bound(term, binding)) for sign, term in attempt.left[1:])
        yield _Attempt(left, attempt.rule, (*attempt.premises, fact))


def _called(wish: Term, rules: Index[_Attempt]) -> Iterator[_Attempt]:
    for rule in rules.near(wish):
        if (binding := unify(wish, rule.left[-1][1])) is not None:
            yield rule._replace(left=numbered((s, bound(term, binding)) for s, term in rule.left))


def _concluded(attempt: _Attempt) -> Clause:
    if attempt.left == attempt.rule.literals:
        return attempt.rule
    parents, rule = (
        (attempt.rule, *attempt.premises),
        "modus ponens" if attempt.premises else "instance",
    )
    return Clause(attempt.left, rule, parents, is_from_goal=any(p.is_from_goal for p in parents))
