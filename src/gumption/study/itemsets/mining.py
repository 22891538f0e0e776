"""`gumption baskets`: what is bought together."""

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from gumption.core.commands import command_line, name_of
from gumption.core.errors import InputError
from gumption.core.interrupts import deferred_interrupt
from gumption.core.kernels import announcing_compilation
from gumption.core.run_folder import RunFolder
from gumption.core.settings import check_at_least, exact_share
from gumption.core.text import Progress
from gumption.study.itemsets.eclat import frequent_itemsets
from gumption.study.itemsets.reading import read_baskets
from gumption.study.itemsets.report import Patterns, write_baskets_report

MAX_ITEMSETS = 1_000_000


def baskets(
    source: Any,
    support: float | str = 0.01,
    confidence: float | str = 0.5,
    *,
    max_length: int | None = None,
    layout: str | None = None,
    limit: int | None = None,
    read: Mapping[str, object] | None = None,
    out: str | Path | None = None,
    report: bool = True,
    progress: Progress = lambda line: None,
) -> Patterns:
    """Itemsets that are in a share `support` of the baskets, or above 1, in that many of them.

    `source` is a file, a DataFrame, or a list of items for each basket. `limit` bounds the
    itemsets, and the rules. With no `report` and no `out`, nothing is written.
    """
    check_at_least(max_length=(max_length, 1), limit=(limit, 1))
    share, sureness = exact_share(support, "--support"), exact_share(confidence, "--confidence")
    if not share or (share > 1 and (share.denominator > 1 or "%" in str(support))) or sureness > 1:
        raise InputError(
            "--support is a share above 0 or a count of baskets. --confidence is 0 to 1."
        )
    progress("Reading the baskets…")
    sizes, items, names = read_baskets(source, layout, read)
    least = min(math.ceil(share if share > 1 else share * len(sizes)), len(sizes) + 1)
    most, longest = min(limit or MAX_ITEMSETS, 2**60), min(max_length or len(names), len(names))
    with announcing_compilation(progress), deferred_interrupt() as interrupted:

        def must_stop(found: int) -> bool:
            progress(f"{found:,} itemsets")
            return interrupted.is_set()

        found = frequent_itemsets(sizes, items, least, int(longest), int(most), must_stop)
    result = Patterns(found, names, len(sizes), least, sureness, most, interrupted.is_set())
    if not report and out is None:
        return result
    options: dict[str, Any] = {"support": str(support), "confidence": str(confidence), "read": read}
    options |= {"max_length": max_length, "layout": layout, "limit": limit}
    name = name_of(source, "baskets")
    run = RunFolder.create(out, "baskets", name, 0, options)
    result = replace(result, run=run.path)
    progress("Finding the rules, and writing them out…")
    write_baskets_report(run, result, command_line("baskets", source, **options))
    return result
