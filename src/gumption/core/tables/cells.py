"""Numbers and dates as people write them."""

import re
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

MISSING = frozenset(("", "?", "na", "n/a", "#n/a", "nan", "null", "none", "nil", "-", "--", "."))
"""Among numbers or dates. Among words, most of these are words."""
_MISSING_WORDS = ("", "?", "NA", "N/A", "#N/A", "NaN", "NULL", "null")

_ORNAMENTS = r"[$€£¥₹%+]"
_EXPONENT = r"(?:[eE][-+]?\d+)?"
_MARKS = {"point": (".", ","), "comma": (",", ".")}
_NUMBER = {
    name: rf"-?(?:(?:(?:[1-9]\d{{0,2}}(?:[{thousands} ']\d{{3}})+|\d+)(?:[{decimal}]\d*)?"
    rf"|[{decimal}]\d+){_EXPONENT}|(?i:inf(?:inity)?))"
    for name, (decimal, thousands) in _MARKS.items()
}
_CLOCK = r"(?:[ T]\d{1,2}:\d\d.*)?"
_YEAR_FIRST = rf"\d{{4}}[-/.]\d\d?[-/.]\d\d?{_CLOCK}"
_YEAR_LAST = rf"(\d\d?)[-/.](\d\d?)[-/.](?:\d{{4}}|\d\d){_CLOCK}"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_MONTH_NAMED = rf"(?:\d\d?[- ]{_MONTH}|{_MONTH} \d\d?),?[- ]\d{{2,4}}{_CLOCK}"
_DATE = "|".join((_YEAR_FIRST, _YEAR_LAST, _MONTH_NAMED))
_VALUE = re.compile(rf"[-−(\s$€£¥₹+]*(?:\d|[.,]\d)[\d.,'\s]*{_EXPONENT}[-)\s$€£¥₹%]*|-?inf|{_DATE}")


def looks_like_a_value(cell: str) -> bool:
    return bool(_VALUE.fullmatch(cell))


class Cells:
    """One column's text. Each distinct cell is examined once."""

    def __init__(self, texts: Any) -> None:
        self.codes, distinct = pd.factorize(pd.Series(texts, dtype="str"))
        self.distinct = pd.Series(distinct)
        self.missing = self.distinct.str.lower().isin(MISSING)

    def first_row(self, among: pd.Series[bool]) -> tuple[int, str]:
        """The index and the text of the first cell that is one of these distinct ones."""
        code = int(among.argmax())
        return int((self.codes == code).argmax()), self.distinct[code]

    def count(self, among: pd.Series[bool]) -> int:
        return int(among.to_numpy()[self.codes].sum())

    def spread(self, values: pd.Series[Any]) -> pd.Series[Any]:
        """From a value for each distinct cell to one for each row."""
        return values.take(self.codes).reset_index(drop=True)

    @cached_property
    def is_number(self) -> dict[str, pd.Series[bool]]:
        """Under each decimal mark."""
        return {name: self._bare.str.fullmatch(pattern) for name, pattern in _NUMBER.items()}

    @cached_property
    def is_date(self) -> pd.Series[bool]:
        return self.distinct.str.fullmatch(_DATE)

    @property
    def is_code(self) -> bool:
        """Whether these are digits that would lose something as numbers, as 007 would."""
        return bool(self.distinct.str.fullmatch(r"0\d+|\d{19,}").any())

    @cached_property
    def marks(self) -> list[str]:
        """The decimal marks under which the most cells are numbers."""
        counts = {name: self.count(fits) for name, fits in self.is_number.items()}
        return [name for name, count in counts.items() if count == max(counts.values())]

    def depends_on_mark(self) -> pd.Series[bool]:
        return self.is_number["point"] & self._bare.str.contains("[.,]")

    def numbers(self, mark: str) -> pd.Series[Any]:
        decimal, thousands = _MARKS[mark]
        plain = self._bare.where(self.is_number[mark]).str.replace(
            f"[{thousands} ']", "", regex=True
        )
        plain, percent = plain.str.replace(decimal, "."), self.distinct.str.endswith("%")
        if plain.str.fullmatch(r"-?\d{1,18}").all() and not percent.any():
            return self.spread(plain.astype(np.int64))
        return self.spread(plain.astype(np.float64) / np.where(percent, 100, 1))

    def day_first(self) -> bool | None:
        """None if the dates read well both ways, and differently."""
        one, other = self.distinct.str.extract(f"^{_YEAR_LAST}$").astype(float).to_numpy().T
        if (one > 12).any() or (other > 12).any():
            return bool((one > 12).any())
        return None if (np.abs(one - other) > 0).any() else False

    def dates(self, *, day_first: bool) -> pd.Series[Any]:
        """For each distinct cell. Where any has an offset, all are in UTC."""
        text = self.distinct.where(self.is_date)
        swap = r"\2/\1/" if day_first else r"\1/\2/"
        text = text.str.replace(r"^(\d\d?)[-/.](\d\d?)[-/.]", swap, regex=True)
        has_offset = text.str.contains(r":\d\d.*(?:Z|UTC|GMT|[-+]\d)").any()
        dates = pd.to_datetime(text, format="mixed", errors="coerce", utc=True)
        return dates if has_offset else dates.dt.tz_localize(None)

    def words(self) -> pd.Series[str]:
        text = self.distinct.str.normalize("NFC")
        are_initials = text.str.fullmatch(r"[A-Z]{2}|\??").all()  # Then NA is a place.
        return self.spread(text.mask(text.isin(_MISSING_WORDS[: 2 if are_initials else None])))

    @cached_property
    def _bare(self) -> pd.Series[str]:
        """With plain digits and minus signs, and no currency."""
        text = self.distinct
        if not text.str.contains(r"[^-\d.,a-zA-Z]|-$").any():
            return text
        text = text.str.normalize("NFKC").str.replace("−", "-")
        text = text.str.replace(_ORNAMENTS, "", regex=True).str.strip()
        return text.str.replace(r"^\((.*)\)$|^(.*\d)-$", r"-\1\2", regex=True)
