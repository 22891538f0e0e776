"""Studies of baskets and of text."""

from typing import TYPE_CHECKING

from gumption.core.lazy import lazy_attributes

if TYPE_CHECKING:
    from gumption.study.itemsets.mining import baskets
    from gumption.study.language.modelling import ngram

__all__ = ["baskets", "ngram"]

__getattr__ = lazy_attributes(__name__, baskets="itemsets.mining", ngram="language.modelling")


def __dir__() -> list[str]:
    return __all__
