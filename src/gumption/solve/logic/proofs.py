"""An answer with its reasons, as a result and as a report."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from gumption.core.report import Section
from gumption.core.run_folder import RunFolder
from gumption.core.text import counted, duration, wrapped
from gumption.solve.budgets import status_after, why_stopped
from gumption.solve.logic.clauses import Clause
from gumption.solve.logic.saturation import Findings
from gumption.solve.logic.terms import bound, text_of
from gumption.solve.outcomes import Outcome

_MOST_SHOWN, _WIDEST = 200, 52


class Step(NamedTuple):
    number: int
    clause: str
    rule: str
    """Or for a premise, its name or its text."""
    parents: list[int]
    unifier: dict[str, str]
    """The second parent's variables have a prime."""

    @property
    def reason(self) -> str:
        if not self.parents:
            return f"from {self.rule:.100}"
        bindings = ", ".join(f"{name} := {term}" for name, term in self.unifier.items())
        return f"{self.rule}: {wrapped(self.parents, ', ', 20)}" + f" with {bindings}" * bool(
            bindings
        )


@dataclass(frozen=True, repr=False, kw_only=True)
class Proof(Outcome):
    goal: str
    """Empty if it looked for a contradiction."""
    names: Sequence[str]
    """The question's variables."""
    findings: Findings
    is_decided: bool
    strangers: Sequence[str]
    """The goal's symbols that no premise has."""
    seconds: float
    stopped_by: str

    @property
    def status(self) -> str:
        if self.findings.refutations:
            return "proved"
        return "does-not-follow" if self.is_decided else status_after(self.stopped_by)

    @property
    def answers(self) -> list[dict[str, str]]:
        """Values of the question's variables for which it is proved."""
        return [
            self._values(each)[0] for each in self.findings.refutations if len(each.literals) == 1
        ]

    @property
    def model(self) -> dict[str, object] | None:
        """A case in which the premises hold and the goal does not, if one was found."""
        return self.findings.model

    @cached_property
    def steps(self) -> list[Step]:
        """Of the first answer's proof: its premises, and then each step after its parents."""
        ordered: dict[Clause, None] = {}
        waiting = [(clause, False) for clause in self.findings.refutations[:1]]
        while waiting:
            clause, is_ready = waiting.pop()
            if is_ready:
                ordered[clause] = None
            elif clause not in ordered:
                waiting += [(clause, True), *((each, False) for each in reversed(clause.parents))]
        numbers: dict[Any, int] = {}
        steps = []
        for clause in sorted(
            ordered, key=lambda each: (bool(each.parents), not each.parents and each.is_from_goal)
        ):
            if clause.literals not in numbers:
                numbers[clause.literals] = len(numbers) + 1
                unifier = {text_of(v): text_of(bound(v, clause.binding)) for v in clause.binding}
                parents = [numbers[each.literals] for each in clause.parents]
                steps.append(Step(len(numbers), str(clause), clause.rule, parents, unifier))
        return steps

    @property
    def verdict(self) -> str:
        found, time = self.findings, duration(self.seconds)
        if self.status == "proved":
            text = f"Proved {self.goal:.200}" if self.goal else "Proved a contradiction"
            text += f", by {found.method} in {time}."
            if self.goal and not found.refutations[0].is_from_goal:
                return f"{text} But the premises contradict each other, so anything follows."
            return text + self._about_answers
        if self.status != "does-not-follow":
            why = why_stopped(self.stopped_by) if self.stopped_by else "Its terms grow without end."
            return f"Undecided after {counted(found.generated, 'clause')} and {time}. {why}"
        text = f"{self.goal:.200} does not follow" if self.goal else "There is no contradiction"
        if found.model is None:
            text += f": {found.method} ran out of new conclusions in {time}."
        else:
            text += f": {found.method} found a case that shows it in {time}."
        return text + f" No premise mentions {', '.join(self.strangers[:5])}." * bool(
            self.strangers
        )

    def details(self) -> dict[str, Any]:
        return {
            "method": self.findings.method
            if self.status in ("proved", "does-not-follow")
            else None,
            "proof": [step._asdict() for step in self.steps],
            "answers": self.answers,
            "model": self.model,
            "generated": self.findings.generated,
            "seconds": self.seconds,
        }

    def lines(self) -> list[str]:
        width = min(max((len(step.clause) for step in self.steps), default=0), _WIDEST)
        steps = [f"{s.number:>3}. {s.clause:{width}}   {s.reason}" for s in self.steps]
        answers = [_equations(each) for each in self.answers[:_MOST_SHOWN]]
        case = [wrapped(self._case, ", ")] if self._case else []
        return [*steps, *[""] * bool(steps), *answers, *case, self.verdict]

    def headline(self) -> dict[str, str]:
        figures = {"Steps": f"{len(self.steps):,}"} if self.steps else {}
        return {"Status": self.status, **figures, "Time": duration(self.seconds)}

    def sections(self, run: RunFolder) -> list[Section]:
        if self.status == "proved":
            rows = [{"Step": s.number, "Clause": s.clause, "Reason": s.reason} for s in self.steps]
            run.write_table("proof", ("step", "clause", "reason"), (list(r.values()) for r in rows))
            text = "A clause says that at least one of its parts is true, for all values of its "
            text += "variables. Denying the goal leads to false, or to an $answer."
            answers = [Section("Answers", rows=self.answers[:_MOST_SHOWN])] * bool(self.answers)
            return [*answers, Section("The proof", text, rows=rows)]
        if self.model is not None:
            text = "The premises hold in it, and any goal does not."
            return [Section("A case", text, listing=wrapped(self._case, ", ", 2000))]
        closure = "\n".join(map(str, self.findings.closure[:_MOST_SHOWN]))
        text = f"It needed {counted(len(self.findings.closure), 'clause')}, and none is false."
        return [Section("All that it concluded", text, listing=closure)] * self.is_decided

    def __bool__(self) -> bool:
        return self.status == "proved"

    @property
    def _case(self) -> list[str]:
        return [
            "~" * (not value) + name if isinstance(value, bool) else f"{name} = {value}"
            for name, value in (self.model or {}).items()
        ]

    @property
    def _about_answers(self) -> str:
        if not self.names:
            return ""
        if len(choices := self._values(self.findings.refutations[0])) > 1:
            return f" It holds for {' or for '.join(map(_equations, choices))}."
        is_all = self.is_decided and self.findings.method != "resolution"
        count = counted(len(self.answers), "answer")
        return f" It has {count}." if is_all else f" It found {count}, and there may be more."

    def _values(self, clause: Clause) -> list[dict[str, str]]:
        return [
            dict(zip(self.names, map(text_of, term[1:]), strict=True))
            for _, term in clause.literals
        ]


def _equations(values: dict[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())
