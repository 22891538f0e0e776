"""Text as words."""

import re
import unicodedata

WORD = re.compile(r"\w+(?:['’]\w+)*(?:(?:\+\+|#)(?!\w))?")
"""It keeps single letters, "women's", "C++" and "C#" whole."""


def words(text: str) -> list[str]:
    """In lower case, and with one kind of apostrophe."""
    return WORD.findall(unicodedata.normalize("NFC", text).lower().replace("’", "'"))
