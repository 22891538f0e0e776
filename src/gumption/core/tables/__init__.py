"""The one reader of users' tables. It reads a file as it was meant, or says what is unclear."""

from gumption.core.files import TableSource
from gumption.core.tables.matrices import read_matrix
from gumption.core.tables.table import Table, read_table

__all__ = ["Table", "TableSource", "read_matrix", "read_table"]
