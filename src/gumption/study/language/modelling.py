"""`gumption ngram`: a model of a text, its perplexity, and the words that it expects."""

import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gumption.core.commands import command_line, name_of
from gumption.core.errors import InputError, unknown_name
from gumption.core.files import read_text
from gumption.core.run_folder import RunFolder
from gumption.core.settings import check_at_least
from gumption.core.text import Progress
from gumption.core.words import words
from gumption.study.language.model import SMOOTHINGS, NgramModel, Sentences
from gumption.study.language.report import Language, perplexity_score, write_ngram_report

MAX_ORDER = 8

_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet")
_BREAK = re.compile(r"[\r\n]+|(?<=[.!?])\s+")
_FEWEST_TO_SPLIT = 10
_MOST_MEGABYTES = 200


def ngram(
    source: Any,
    order: int = 3,
    test: Any = None,
    *,
    after: str | Sequence[str] = (),
    smoothing: str = "kneser-ney",
    column: str | None = None,
    seed: int = 0,
    read: Mapping[str, object] | None = None,
    out: str | Path | None = None,
    report: bool = True,
    progress: Progress = lambda line: None,
) -> Language:
    """`source` and `test` are files, or lists of texts or of lists of words.

    With no `test`, perplexity is measured on a tenth of the sentences by a model of the rest.
    With no `report` and no `out`, nothing is written.
    """
    check_at_least(order=(order, 1), seed=(seed, 0))
    if order > MAX_ORDER:
        raise InputError(f"--order is at most {MAX_ORDER}.")
    if (method := smoothing.strip().lower()) not in SMOOTHINGS:
        raise unknown_name("smoothing", smoothing, SMOOTHINGS)

    def counting(some: Sentences, length: int) -> NgramModel:
        progress(f"Counting the {length}-grams of {len(some):,} sentences")
        return NgramModel(some, length, method)

    sentences = _sentences(source, column, read, progress)
    model = counting(sentences, order)
    known, unknown = sentences, [] if test is None else _sentences(test, column, read, progress)
    if test is None and len(sentences) >= _FEWEST_TO_SPLIT:
        shuffled = [sentences[n] for n in np.random.default_rng(seed).permutation(len(sentences))]
        cut = max(2, len(sentences) // 10)
        known, unknown = shuffled[cut:], shuffled[:cut]
    judged = model if known is sentences else counting(known, order)
    prompts = [after] if isinstance(after, str) else list(after)
    result = Language(
        model,
        sum(map(len, sentences)),
        perplexity_score(judged, unknown) if unknown else None,
        judged.unseen_share(unknown) if unknown else None,
        is_held_out=test is None,
        prompts=prompts or [""],
    )
    if not report and out is None:
        return result
    options: dict[str, Any] = {"order": order, "smoothing": method, "column": column, "read": read}
    options |= {"after": prompts, "test": str(test) if isinstance(test, str | Path) else None}
    name = name_of(source, "the text")
    run = RunFolder.create(out, "ngram", name, seed, options)
    result = replace(result, run=run.path)
    lower = [counting(known, n).perplexity(unknown) for n in range(1, order) if unknown]
    command = command_line("ngram", source, **options, seed=seed)
    write_ngram_report(run.finish(result.to_json()), result, lower, command)
    return result


def _sentences(
    source: Any, column: str | None, hints: Mapping[str, object] | None, progress: Progress
) -> Sentences:
    """A line ends a sentence, and so does a full stop, question mark or exclamation mark."""
    is_file, texts = isinstance(source, str | Path), source
    if hasattr(source, "columns") or (
        is_file and (column or Path(source).suffix.lower() in _TABLES)
    ):
        from gumption.core.tables import read_table

        table = read_table(source, hints)
        wordiest = max(
            table.names, key=lambda n: sum(str(c).count(" ") for c in table.cells(n)[:200])
        )
        texts = map(str, table.cells(column or wordiest))
    elif is_file:
        texts = [read_text(Path(source), _MOST_MEGABYTES)]
    if not isinstance(texts, Iterable):
        raise InputError("Expected a file, a DataFrame, or a list of texts.")
    sentences: list[Sequence[str]] = []
    for text in texts:
        if isinstance(text, str):
            for sentence in _BREAK.split(text):
                sentences.append(tuple(map(sys.intern, words(sentence))))  # Each word is kept once.
                if not len(sentences) % 10_000:
                    progress(f"Read {len(sentences):,} sentences")
        elif isinstance(text, list | tuple):
            sentences.append(text)
    if not (sentences := list(filter(None, sentences))):
        raise InputError(f"{source if is_file else 'The text'} has no words.")
    return sentences
