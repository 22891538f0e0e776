"""An n-gram model, as a result and as a report."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gumption.core.figures import BLUE, chart
from gumption.core.report import Report, Reported, Section, write_report
from gumption.core.run_folder import RunFolder
from gumption.core.statistics import Z95, Score, readable
from gumption.core.words import words
from gumption.study.language.model import END, UNSEEN, NgramModel, Sentences

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False)
class Language(Reported):
    model: NgramModel
    words: int
    score: Score | None
    """The perplexity, on text that the model never saw."""
    unseen_share: float | None
    is_held_out: bool
    prompts: Sequence[str]
    run: Path | None = None

    @property
    def perplexity(self) -> float | None:
        return self.score.mean if self.score else None

    @property
    def vocabulary_size(self) -> int:
        return len(self.model.vocabulary) - UNSEEN - 1

    @property
    def verdict(self) -> str:
        size = f"{self.words:,} words, {self.vocabulary_size:,} of them different"
        text = f"A {self.model.order}-gram model of {size}."
        if not self.score:
            return f"{text} That is too little to hold any out: give --test for a perplexity."
        where = "a held-out tenth of the sentences" if self.is_held_out else "the test text"
        unseen = f"{self.unseen_share:.1%} of the words are new"
        return f"{text} On {where}, its perplexity is {self.score}, and {unseen}."

    def suggest(self, after: str = "", most: int = 5) -> list[tuple[str, float]]:
        """The likeliest next words in a sentence that begins so, with their chances."""
        chances = self.model.next_chances(words(after))
        chances[[END, UNSEEN]] = 0
        likeliest = np.argsort(-chances, kind="stable")[: min(most, self.vocabulary_size)]
        return [(self.model.vocabulary[word], float(chances[word])) for word in likeliest]

    @property
    def suggestions(self) -> list[str]:
        return [
            f"{f'After {prompt!r}' if prompt else 'To begin'}: "
            + ", ".join(f"{word} ({chance:.1%})" for word, chance in self.suggest(prompt))
            for prompt in self.prompts
        ]

    def to_json(self) -> dict[str, Any]:
        return {
            "status": "finished",
            "order": self.model.order,
            "words": self.words,
            "vocabulary": self.vocabulary_size,
            "perplexity": self.perplexity,
            "interval": self.score and asdict(self.score),
            "unseen_share": self.unseen_share,
            "suggestions": {prompt: dict(self.suggest(prompt)) for prompt in self.prompts},
            "run": self.run and str(self.run),
        }

    def lines(self) -> list[str]:
        return [self.verdict, *self.suggestions]

    def __repr__(self) -> str:
        return f"Language(order={self.model.order}, perplexity={self.perplexity})"


def perplexity_score(model: NgramModel, sentences: Sentences) -> Score:
    """Words in a sentence are not independent, so the interval is over sentences."""
    surprises, lengths = -model.log_chances(sentences), np.fromiter(map(len, sentences), int) + 1
    mean = surprises.mean()
    residuals = np.add.reduceat(surprises - mean, lengths.cumsum() - lengths)
    reach = Z95 * math.sqrt(residuals @ residuals) / len(surprises)
    return Score(*(math.exp(mean + shift) for shift in (0, -reach, reach)))


def write_ngram_report(
    run: RunFolder, result: Language, lower: Sequence[float], command: str
) -> None:
    """`lower` are the perplexities of the lower orders."""
    sections = [Section("What comes next", points=result.suggestions)]
    if result.score:
        perplexities = [*lower, result.score.mean]

        def draw(axes: Axes) -> None:
            bars = axes.bar(
                list(map(str, range(1, len(perplexities) + 1))), perplexities, color=BLUE
            )
            axes.bar_label(bars, list(map(readable, perplexities)))

        text = "Lower is better: the model is as unsure as if it chose among that many words."
        sections.append(Section("By order", text, chart("perplexity", "Order", "Perplexity", draw)))
    tops = {
        f"{n}-grams": result.model.commonest(n, 15)
        for n in range(1, min(result.model.order, 4) + 1)
    }
    rows = [
        {
            title: "{} ({:,})".format(*top[place]) if place < len(top) else ""
            for title, top in tops.items()
        }
        for place in range(max(map(len, tops.values())))
    ]
    sections.append(Section("The commonest", rows=rows))
    headline = {"Words": f"{result.words:,}", "Vocabulary": f"{result.vocabulary_size:,}"}
    headline |= {"Perplexity": readable(result.score.mean)} if result.score else {}
    write_report(
        run,
        Report(f"The language of {run.record.name}", result.verdict, headline, sections, command),
    )
