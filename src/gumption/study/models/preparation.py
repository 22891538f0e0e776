"""From rows to matrices, by rules that are learned from training rows alone."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gumption.core.tables.features import Feature
from gumption.core.words import words
from gumption.study.dataset import Dataset

View = Literal["codes", "flags", "flags and words", "words"]

_MOST_WORDS = 50_000
_MOST_ROWS_FOR_WORDS = 50_000
_SIGNS = re.compile(r"[$€£!?@%]|\d+")


class Matrices(NamedTuple):
    codes: NDArray[np.float32]
    """A column for each feature, with gaps, and with categories numbered."""
    flags: NDArray[np.float32]
    """With no gaps, and with a column for each common category."""
    owners: NDArray[np.intp]
    """The feature of each of those columns."""
    is_category: NDArray[np.bool_]
    counts: Any
    """Of words, as a sparse matrix. None without text."""
    rarities: NDArray[np.float32]

    def view(self, kind: View, features: Sequence[int], rows: int | None = None) -> Any:
        if kind == "codes":
            return self.codes[:rows, features]
        if kind == "words":
            return self.counts[:rows]
        flags = self.flags[:rows, np.isin(self.owners, features)]
        if kind == "flags" or self.counts is None:
            return flags
        from scipy import sparse
        from sklearn.preprocessing import normalize

        weighted = normalize(sparse.csr_matrix(self.counts[:rows].log1p().multiply(self.rarities)))
        # Words that are of length 1 together would need far less restraint than flags do.
        return sparse.hstack([sparse.csr_matrix(flags), 4 * weighted], "csr")


@dataclass(frozen=True)
class Preparation:
    features: tuple[Feature, ...]
    texts: tuple[str, ...]
    vocabulary: tuple[str, ...]
    rarities: tuple[float, ...]
    """Each word's inverse document frequency."""

    @classmethod
    def of(cls, data: Dataset) -> Self:
        features = tuple(Feature.of(name, data.frame[name]) for name in data.plain)
        documents = _tokens(data.frame.iloc[:_MOST_ROWS_FOR_WORDS], data.texts)
        common = dict(
            Counter(chain.from_iterable(map(dict.fromkeys, documents))).most_common(_MOST_WORDS)
        )
        rarities = 1 + np.log((1 + len(documents)) / (1 + np.array(list(common.values()))))
        return cls(features, tuple(data.texts), tuple(common), tuple(rarities.tolist()))

    @property
    def names(self) -> list[str]:
        return [*(feature.name for feature in self.features), *self.texts]

    @property
    def flag_names(self) -> list[str]:
        return [name for feature in self.features for name in feature.flag_names]

    def matrices(self, frame: pd.DataFrame, *, with_flags: bool = True) -> Matrices:
        codes = np.empty((len(frame), len(self.features)), np.float32, order="F")
        for column, feature in zip(codes.T, self.features, strict=True):
            column[:] = feature.code(frame[feature.name])
        spread = [
            each.spread(own) for each, own in zip(self.features, codes.T, strict=True) if with_flags
        ]
        owners = np.repeat(np.arange(len(spread)), [each.shape[1] for each in spread])
        is_category = np.array([each.categories is not None for each in self.features], bool)
        flags = np.hstack([codes[:, :0], *spread])
        counts = self._counts(frame) if self.vocabulary else None
        return Matrices(codes, flags, owners, is_category, counts, np.float32(self.rarities))  # type: ignore[arg-type]

    def _counts(self, frame: pd.DataFrame) -> Any:
        from scipy.sparse import csr_matrix

        places = {word: place for place, word in enumerate(self.vocabulary)}
        known = [[places[w] for w in each if w in places] for each in _tokens(frame, self.texts)]
        columns, ends = (
            np.fromiter(chain.from_iterable(known), int),
            np.cumsum([0, *map(len, known)]),
        )
        counts = csr_matrix(
            (np.ones(len(columns), np.float32), columns, ends), (len(known), len(places))
        )
        counts.sum_duplicates()
        return counts


def _tokens(frame: pd.DataFrame, texts: Sequence[str]) -> list[list[str]]:
    """Words, a few signs, and the length of each number, since its digits seldom come twice."""
    if not texts:
        return []
    columns = (frame[name].astype("str").fillna("").tolist() for name in texts)
    return [
        [
            *words(text),
            *(f"{len(s)}-digit number" if s.isdigit() else s for s in _SIGNS.findall(text)),
        ]
        for text in map(" ".join, zip(*columns, strict=True))
    ]
