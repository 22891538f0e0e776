"""Studies of tables, of baskets and of text."""

from typing import TYPE_CHECKING

from gumption.core.lazy import lazy_attributes

if TYPE_CHECKING:
    from gumption.study.itemsets.mining import baskets
    from gumption.study.language.modelling import ngram
    from gumption.study.predicting import predict
    from gumption.study.studying import table

__all__ = ["baskets", "ngram", "predict", "table"]

__getattr__ = lazy_attributes(
    __name__,
    baskets="itemsets.mining",
    ngram="language.modelling",
    predict="predicting",
    table="studying",
)


def __dir__() -> list[str]:
    return __all__
