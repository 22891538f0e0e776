"""Terms, and how they unify, match and compare.

A term is a tuple of a symbol and its arguments. Anything else is a variable: a name in a formula,
and a number in a clause. An atom has the shape of a term.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

Term = Any
Binding = dict[Any, Term]
Place = tuple[int, ...]

EQUALS = "="


def unify(one: Term, other: Term) -> Binding | None:
    """The most general binding that makes them the same (Robinson 1965), if any does."""
    binding: Binding = {}
    pairs = [(one, other)]
    while pairs:
        left, right = pairs.pop()
        while type(left) is not tuple and left in binding:
            left = binding[left]
        while type(right) is not tuple and right in binding:
            right = binding[right]
        if type(left) is tuple and type(right) is tuple:
            if left[0] != right[0] or len(left) != len(right):
                return None
            pairs += zip(left[1:], right[1:], strict=True)
        elif left != right:
            variable, term = (right, left) if type(left) is tuple else (left, right)
            if variable in variables(bound(term, binding)):  # The occurs check.
                return None
            binding[variable] = term
    return binding


def match(pattern: Term, term: Term, binding: Binding) -> bool:
    """Extend the binding so that the pattern becomes the term. They share no variable."""
    if type(pattern) is not tuple:
        return bool(binding.setdefault(pattern, term) == term)
    if type(term) is not tuple or pattern[0] != term[0] or len(pattern) != len(term):
        return False
    for place in range(1, len(pattern)):  # noqa: SIM110 - A generator is far slower.
        if not match(pattern[place], term[place], binding):
            return False
    return True


def bound(term: Term, binding: Binding) -> Term:
    if type(term) is not tuple:
        return bound(binding[term], binding) if term in binding else term
    return (term[0], *[bound(each, binding) for each in term[1:]]) if len(term) > 1 else term


def renamed(term: Term, names: Binding, step: int = 1) -> Term:
    """With its variables as `names` has them, and new ones numbered 1, 2… or −1, −2…"""
    if type(term) is not tuple:
        return names.setdefault(term, step * (len(names) + 1))
    return (term[0], *[renamed(each, names, step) for each in term[1:]]) if len(term) > 1 else term


@lru_cache(maxsize=2**17)
def variables(term: Term) -> tuple[Any, ...]:
    """With repeats."""
    return sum(map(variables, term[1:]), ()) if type(term) is tuple else (term,)


@lru_cache(maxsize=2**17)
def weight(term: Term) -> int:
    return 1 + sum(map(weight, term[1:])) if type(term) is tuple else 1


def subterms(term: Term, place: Place = ()) -> Iterator[tuple[Place, Term]]:
    """Itself and all within it, other than variables."""
    if type(term) is tuple:
        yield place, term
        for step in range(1, len(term)):
            yield from subterms(term[step], (*place, step))


def replaced(term: Term, place: Place, new: Term) -> Term:
    if not place:
        return new
    return (*term[: place[0]], replaced(term[place[0]], place[1:], new), *term[place[0] + 1 :])


def is_greater(one: Term, other: Term) -> bool:
    """In the Knuth-Bendix order, and so whatever the variables stand for."""
    if type(one) is not tuple or weight(one) < weight(other) or one == other:
        return False
    own, theirs = variables(one), variables(other)
    if any(own.count(each) < theirs.count(each) for each in theirs):
        return False
    if weight(one) > weight(other):
        return True
    if _precedence(one) != _precedence(other):
        return _precedence(one) > _precedence(other)
    return is_greater(*next(pair for pair in zip(one, other, strict=True) if pair[0] != pair[1]))


def _precedence(term: Term) -> tuple[int, bool, str]:
    """An invented name gives way to the user's own."""
    return len(term), term[0].startswith("$sk"), term[0]


def text_of(term: Term) -> str:
    if type(term) is not tuple:
        number, letter = divmod(abs(int(term)) - 1, 6)
        return "xyzuvw"[letter] + str(number or "") + ("'" if term < 0 else "")
    if term[0] == EQUALS:
        return " = ".join(map(text_of, term[1:]))
    return f"{term[0]}({', '.join(map(text_of, term[1:]))})" if len(term) > 1 else str(term[0])


class Index[Item]:
    """Items filed under terms, by the symbols at the top of each term and of its arguments."""

    def __init__(self) -> None:
        self._filed: dict[tuple[Any, ...], list[Item]] = defaultdict(list)

    def add(self, term: Term, item: Item) -> None:
        if type(term) is not tuple:
            self._filed[None,].append(item)
            return
        for key in ((), (term[0],)):
            self._filed[key].append(item)
        for place, each in enumerate(term[1:]):
            self._filed[term[0], place, each[0] if type(each) is tuple else None].append(item)

    def near(self, term: Term) -> Sequence[Item]:
        """All whose terms unify with this one, and some others."""
        find = self._filed.get
        if type(term) is not tuple:
            return [*find((), ()), *find((None,), ())]
        fewest: tuple[Sequence[Item], Sequence[Item]] = find((term[0],), ()), ()
        for place, each in enumerate(term[1:]):
            if type(each) is tuple and (fewest[0] or fewest[1]):
                same, open_ = find((term[0], place, each[0]), ()), find((term[0], place, None), ())
                if len(same) + len(open_) < len(fewest[0]) + len(fewest[1]):
                    fewest = same, open_
        return [*fewest[0], *fewest[1], *find((None,), ())]
