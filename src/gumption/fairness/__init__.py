"""Whether decisions fall evenly on groups of people."""

from typing import TYPE_CHECKING

from gumption.core.lazy import lazy_attributes

if TYPE_CHECKING:
    from gumption.fairness.auditing import audit
    from gumption.fairness.wording import audit_words

__all__ = ["audit", "audit_words"]

__getattr__ = lazy_attributes(__name__, audit="auditing", audit_words="wording")


def __dir__() -> list[str]:
    return __all__
