"""Association rules (Agrawal and Srikant 1994)."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

Itemset = tuple[str, ...]


class Rule(NamedTuple):
    antecedent: Itemset
    consequent: Itemset
    support: float
    confidence: float
    lift: float

    def __str__(self) -> str:
        return f"{', '.join(self.antecedent)} → {', '.join(self.consequent)}"


def each_rule(counts: Mapping[Itemset, int], baskets: int, least: Fraction) -> Iterator[Rule]:
    """Moving an item to the right can only lower the confidence, so a failed split ends its line.

    Every itemset has its items in one shared order.
    """
    above, below = least.as_integer_ratio()
    for itemset, count in counts.items():
        splits: list[tuple[Itemset, Itemset, int]] = [(itemset, (), 0)] * (len(itemset) > 1)
        while splits:
            left, right, first = splits.pop()
            for place in range(first, len(left)):
                fewer, more = left[:place] + left[place + 1 :], (*right, left[place])
                if count * below >= above * (given := counts[fewer]):
                    lift = count * baskets / (given * counts[more])
                    yield Rule(fewer, more, count / baskets, count / given, lift)
                    if len(fewer) > 1:
                        splits.append((fewer, more, place))
