"""`gumption.solve.KnowledgeBase`: tell it sentences, and ask what follows."""

from collections import ChainMap
from collections.abc import Iterable, Sequence
from pathlib import Path

from gumption.core.errors import InputError
from gumption.core.settings import check_at_least
from gumption.core.text import Progress
from gumption.solve.budgets import Budget, LimitError, silent
from gumption.solve.choices import one_of
from gumption.solve.logic.chaining import chain, is_horn
from gumption.solve.logic.clauses import ANSWER, Clause, ClauseForm
from gumption.solve.logic.formulas import (
    FALSE,
    Formula,
    Statement,
    atom,
    atoms_in,
    free_in,
    negation,
)
from gumption.solve.logic.models import decide_ground, find_world
from gumption.solve.logic.proofs import Proof
from gumption.solve.logic.readable import Arities, parse_readable
from gumption.solve.logic.saturation import Findings, Method, saturate
from gumption.solve.logic.terms import EQUALS, subterms, variables
from gumption.solve.logic.tptp import SIGNATURE, parse_tptp

ALGORITHMS = ("auto", "resolution", "forward", "backward")
SECONDS, _MOST_CLAUSES = 30.0, 2_000_000


class KnowledgeBase:
    """In a sentence, `?who` and the letters u to z are variables, as is anything quantified."""

    def __init__(self, *sentences: str) -> None:
        self._clauses: list[Clause] = []
        self._arities: Arities = {}
        self._symbols, self._form = set[str](), ClauseForm()
        self._is_ground = True
        self.tell(*sentences)

    @property
    def clauses(self) -> list[str]:
        """All that it was told, in clause form."""
        return list(map(str, self._clauses))

    def tell(self, *sentences: str) -> None:
        """A free variable means "for all". If one sentence is faulty, none is added."""
        statements, arities = self._parsed("\n".join(sentences), "The sentence")
        if any(each.is_goal for each in statements):
            raise InputError("tell takes no goal: give that to ask.")
        self._arities.update(arities)
        self._add(statements)

    def ask(
        self,
        question: str,
        algo: str = "auto",
        *,
        explain: bool = True,
        limit: int | None = None,
        seconds: float | None = None,
        progress: Progress = silent,
    ) -> Proof:
        """True in a test if it is proved. Free variables ask for which values it holds.

        Without `explain`, a propositional question gets no written proof, which is quicker.
        """
        budget = Budget(seconds, progress, SECONDS)
        return self.decide(
            self.goals(question, "The question"), algo, budget, limit, explain=explain
        )

    def goals(self, text: str, source: str) -> list[Statement]:
        if not (statements := self._parsed(text, source)[0]):
            raise InputError(f"{source} is empty.")
        return statements

    def load(self, text: str, source: str, file: Path | None) -> list[Statement]:
        """Tell it a problem's premises. It returns the goals."""
        statements, arities = self._parsed(text, source, file)
        if not statements:
            raise InputError(f"{source} holds no formulas.")
        self._arities.update(arities)
        self._add([each for each in statements if not each.is_goal])
        return [each for each in statements if each.is_goal]

    def decide(
        self,
        goals: Sequence[Statement],
        algo: str,
        budget: Budget,
        limit: int | None,
        *,
        explain: bool,
    ) -> Proof:
        """With no goal, it looks for a contradiction."""
        check_at_least(limit=(limit, 1))
        goal = Formula("and", tuple(each.formula for each in goals)) if goals else FALSE
        names = free_in(goal)
        if (letters := [name for name in names if name[0] != "?"]) and not _is_lookup(goal):
            raise InputError(
                f"The goal could mean every {letters[0]} or some {letters[0]}. Begin it with "
                f"'forall {letters[0]}:', or write ?{letters[0]} to ask for which it holds."
            )
        denial = Formula("or", (negation(goal), *[atom((ANSWER, *names))] * bool(names)))
        denied = self._form.of(denial, "the goal, denied", is_from_goal=True)
        findings, is_decided = Findings(), False
        methods = self._methods(one_of(algo, ALGORITHMS, "algorithm"), denied, findings, explain)
        with budget:
            is_decided = _take_turns(methods, findings, budget, limit or _MOST_CLAUSES)
        return Proof(
            goal=" & ".join(each.name for each in goals),
            names=[name.removeprefix("?") for name in names],
            findings=findings,
            is_decided=is_decided,
            strangers=[
                each for each in _symbols_of([goal]) if each not in self._symbols and self._symbols
            ],
            seconds=budget.clock.counted,
            stopped_by=budget.stopped_by,
        )

    def _parsed(
        self, text: str, source: str, file: Path | None = None
    ) -> tuple[list[Statement], Arities]:
        if SIGNATURE.search(text):
            return parse_tptp(text, source, file), {}
        arities = ChainMap({}, self._arities)
        return parse_readable(text, source, arities), arities.maps[0]

    def _add(self, statements: Sequence[Statement]) -> None:
        clauses = [c for each in statements for c in self._form.of(each.formula, each.name)]
        self._clauses += clauses
        self._symbols.update(_symbols_of(each.formula for each in statements))
        self._is_ground &= _are_ground(clauses)

    def _methods(
        self, algo: str, denied: list[Clause], findings: Findings, explain: bool
    ) -> list[Method]:
        clauses = self._clauses + denied
        if algo == "auto" and self._is_ground and _are_ground(denied):
            return [decide_ground(clauses, findings, explains=explain)]
        misfit = next((each for each in clauses if not is_horn(each)), None)
        if algo in ("forward", "backward") and misfit:
            raise InputError(
                f"Chaining takes rules with one conclusion and no equality, but {misfit.rule} "
                f"gives the clause {misfit}. Use --algo resolution."
            )
        is_question = any(term[0] == ANSWER for each in denied for _, term in each.literals)
        if algo in ("forward", "backward") or (algo == "auto" and is_question and not misfit):
            return [chain(clauses, findings, backward=algo != "forward")]
        methods = [saturate(clauses, findings, selects=selects) for selects in (True, False)]
        if algo == "auto":
            methods += [find_world(clauses, findings)]
            methods += [] if misfit else [chain(clauses, findings, backward=True)]
        return methods


def _take_turns(methods: list[Method], findings: Findings, budget: Budget, limit: int) -> bool:
    """By steps and not by the clock, so that the same problem always gets the same proof."""
    while methods:
        for method in methods.copy():
            try:
                next(method)
            except StopIteration as ending:
                if ending.value:
                    return True
                methods.remove(method)
            except RecursionError:
                methods.remove(method)
        if findings.generated >= limit:
            raise LimitError("--limit")
        budget.check(f"{findings.generated:,} clauses")
    return False


def _is_lookup(goal: Formula) -> bool:
    return goal.kind == "atom" or (goal.kind == "and" and all(map(_is_lookup, goal.parts)))


def _are_ground(clauses: Iterable[Clause]) -> bool:
    return not any(term[0] == EQUALS or variables(term) for c in clauses for _, term in c.literals)


def _symbols_of(formulas: Iterable[Formula]) -> dict[str, None]:
    atoms = (each for formula in formulas for each in atoms_in(formula))
    return dict.fromkeys(
        term[0] for each in atoms for _, term in subterms(each) if term[0] != EQUALS
    )
