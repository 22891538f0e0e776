"""Words that move a text scorer and stand in for a group, and a swap test."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gumption.core.errors import InputError
from gumption.core.statistics import LEVEL, Score, holm, mean_score
from gumption.core.text import aligned
from gumption.core.words import WORD, words

Scorer = Callable[[list[str]], Any]
"""From a list of texts to a number for each."""

SWAPS = {
    "men's": "women's", "man's": "woman's", "men": "women", "man": "woman", "male": "female",
    "he": "she", "his": "her", "him": "her", "himself": "herself", "mr": "ms", "boy": "girl",
    "boys": "girls", "father": "mother", "husband": "wife", "son": "daughter",
    "brother": "sister", "paternity": "maternity", "fraternity": "sorority",
    "chairman": "chairwoman", "salesman": "saleswoman", "waiter": "waitress",
}  # fmt: skip

_FEWEST_TEXTS, _MOST_TEXTS_A_WORD = 5, 50
_MOST_WORDS = 200
_MOST_SWAPS = 2000
_NOTABLE = 0.1  # Standard deviations of the scores.


@dataclass(frozen=True)
class Word:
    word: str
    texts: int
    effect: Score
    """The score with it, less the score with it taken out."""
    group: str | None
    """The one that uses it most, if its use differs by more than chance."""
    flagged: bool


@dataclass(frozen=True)
class Swap:
    texts: int
    effect: Score
    """The score with each pair's second word, less the score with its first."""
    flagged: bool


@dataclass(frozen=True)
class WordAudit:
    words: Sequence[Word]
    """Flagged ones first, and then by the size of their effect."""
    swap: Swap | None

    @property
    def flagged(self) -> list[str]:
        return [each.word for each in self.words if each.flagged]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        named = ", ".join(self.flagged) or "none found"
        lines = [f"Words that both move the score and stand in for a group: {named}."]
        if swap := self.swap:
            finding = "a real effect" if swap.flagged else "no notable effect"
            lines.append(f"Swapping words in {swap.texts:,} texts has {finding}: {swap.effect}.")
        rows = [
            {
                "Word": w.word,
                "Texts": f"{w.texts:,}",
                "Effect": f"{w.effect.mean:+.3g}",
                "Stands for": w.group or "",
            }
            for w in self.words[:20]
        ]
        return "\n".join([*lines, aligned(rows)] if rows else lines)


def audit_words(
    scorer: Scorer,
    texts: Iterable[str],
    groups: Iterable[Any] | None = None,
    *,
    swaps: Mapping[str, str] = SWAPS,
    seed: int = 0,
) -> WordAudit:
    """Take words out of `texts` and swap others, and see what `scorer` makes of it.

    `groups` gives each text's group. `swaps` pairs words, by default male with female.
    """
    frame = pd.DataFrame({"text": list(texts)})
    labels = [None] * len(frame) if groups is None else list(groups)
    if len(labels) != len(frame):
        raise InputError(f"There are {len(frame):,} texts and {len(labels):,} groups.")
    frame = (
        frame.assign(group=pd.Series(labels, dtype=object))
        .dropna(subset="text")
        .sample(frac=1, random_state=seed)
    )
    if len(frame) < _FEWEST_TEXTS:
        raise InputError(f"It takes at least {_FEWEST_TEXTS} texts.")
    own = frame["text"].astype(str).tolist()
    scores, holders = _scored(scorer, own), defaultdict(list)
    for row, text in enumerate(own):
        for word in dict.fromkeys(words(text)):
            holders[word].append(row)
    common = {word: rows for word, rows in holders.items() if len(rows) >= _FEWEST_TEXTS}
    owners, notable = _owners(common, frame["group"]), _NOTABLE * scores.std()

    def pull(word: str) -> float:
        return float(abs((scores[common[word]] - scores.mean()).sum()) / len(common[word]) ** 0.5)

    suspects = sorted(common, key=lambda word: (word not in owners, -pull(word)))
    found = []
    for word in suspects[: _MOST_WORDS + min(len(owners), _MOST_WORDS)]:
        rows = common[word][:_MOST_TEXTS_A_WORD]
        without = _scored(scorer, [_replaced(own[row], {word: ""}) for row in rows])
        effect = mean_score(scores[rows] - without)
        is_flagged = word in owners and _moves(effect, notable)
        found.append(Word(word, len(common[word]), effect, owners.get(word), is_flagged))
    found.sort(key=lambda each: (not each.flagged, -abs(each.effect.mean)))
    return WordAudit(found, _swap_test(scorer, own, swaps, notable))


def _scored(scorer: Scorer, texts: list[str]) -> NDArray[np.float64]:
    scores = np.asarray(scorer(texts))
    if (
        scores.shape != (len(texts),)
        or scores.dtype.kind not in "biuf"
        or not np.isfinite(scores).all()
    ):
        raise InputError("The scorer must take a list of texts, and give a finite number for each.")
    return scores.astype(float)


def _owners(holders: Mapping[str, list[int]], groups: pd.Series[Any]) -> dict[str, str]:
    """Fisher's test for each word and group, corrected for their number."""
    from scipy.stats import hypergeom

    codes, names = pd.factorize(groups)
    if len(names) < 2 or not holders:
        return {}
    sizes = np.bincount(codes[codes >= 0])
    uses = np.array(
        [np.bincount(codes[rows] + 1, minlength=len(names) + 1)[1:] for rows in holders.values()]
    )
    chances = hypergeom.sf(uses - 1, sizes.sum(), sizes, uses.sum(axis=1, keepdims=True))
    corrected = holm(np.nan_to_num(chances, nan=1).ravel()).reshape(chances.shape)
    pairs = zip(holders, corrected, strict=True)
    return {word: str(names[own.argmin()]) for word, own in pairs if own.min() < LEVEL}


def _moves(effect: Score, notable: float) -> bool:
    return (effect.low > 0 or effect.high < 0) and abs(effect.mean) >= notable


def _replaced(text: str, changes: Mapping[str, str]) -> str:
    def change(found: re.Match[str]) -> str:
        new = changes.get(found[0].lower().replace("’", "'"))
        if new is None:
            return found[0]
        return (
            new.upper()
            if found[0][1:].isupper()
            else new.capitalize()
            if found[0][0].isupper()
            else new
        )

    return WORD.sub(change, text)


def _swap_test(
    scorer: Scorer, texts: list[str], swaps: Mapping[str, str], notable: float
) -> Swap | None:
    forth = {first.lower(): second.lower() for first, second in swaps.items()}
    back = {second: first for first, second in reversed(forth.items())}
    versions = ((_replaced(text, back), _replaced(text, forth)) for text in texts)
    pairs = [pair for pair in versions if pair[0] != pair[1]][:_MOST_SWAPS]
    if len(pairs) < 2:
        return None
    firsts, seconds = (_scored(scorer, list(each)) for each in zip(*pairs, strict=True))
    effect = mean_score(seconds - firsts)
    return Swap(len(pairs), effect, _moves(effect, notable))
