from collections import Counter
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gumption import InputError
from gumption.study import baskets

DATA = Path(__file__).parents[3] / "shared" / "data" / "baskets"
SHOP = {("tea",): 3, ("milk",): 2, ("milk", "tea"): 2, ("jam",): 2}


def counts(source, support, **options):
    found = baskets(source, support, report=False, **options).itemsets
    return {tuple(sorted(items)): count for items, count in found.items()}


def subsets(items):
    return (each for size in range(1, len(items) + 1) for each in combinations(sorted(items), size))


@given(
    st.lists(st.lists(st.sampled_from("abcdefg"), min_size=1), min_size=1, max_size=30),
    st.sampled_from([1, 5]),
    st.integers(2, 9),
    st.integers(1, 7),
)
def test_itemsets_and_rules_equal_those_found_by_brute_force(lists, copies, least, longest):
    lists *= copies
    every = Counter(each for basket in lists for each in subsets(set(basket)))
    wanted = {items: n for items, n in every.items() if n >= least and len(items) <= longest}
    assert counts(lists, least, max_length=longest) == wanted
    rules = {
        (left, right): every[items] * len(lists) / every[left] / every[right]
        for items in wanted
        for left in subsets(items)
        if (right := tuple(sorted({*items} - {*left})))
        and Fraction(every[items], every[left]) >= Fraction(3, 5)
    }
    found = baskets(lists, least, 0.6, max_length=longest, report=False).rules
    assert len(found) == len(rules)
    assert {tuple(tuple(sorted(side)) for side in r[:2]): r.lift for r in found} == pytest.approx(
        rules
    )


@pytest.mark.parametrize("support", [0.28, "28%", "0,28", 7])
def test_a_support_is_not_rounded_past_its_count(support):
    assert len(counts([{"A", "B"}] * 7 + [{"C"}] * 18, support)) == 4


@pytest.mark.skipif(not DATA.exists(), reason="needs the shared data")
@pytest.mark.parametrize(
    ("name", "support", "wanted"),
    [
        *(("groceries.csv", 0.01, 333), ("groceries.csv", 0.005, 1001)),
        *(("chess.dat", 0.9, 622), ("chess.dat", 0.8, 8227)),
        *(("retail.dat", 0.01, 159), ("retail.dat", 0.005, 580)),
    ],
)
def test_published_counts(name, support, wanted):
    assert baskets(DATA / name, support, report=False).itemset_count == wanted


@pytest.mark.parametrize(
    "text",
    [
        "tea,milk\njam\ntea,milk,jam\ntea",
        "tea milk \njam\n\ntea milk jam tea\ntea",
        "tea;milk;\r\njam;;\r\nTea; Milk;jam\r\ntea;;\r\n",
        "Item 1,Item 2,Item 3\ntea,milk,\njam,,\ntea,milk,jam\ntea,,",
        "Order ID,Product\n1,tea\n2,jam\n1,milk\n3,tea\n3,milk\n3,jam\n4,tea",
        "tea,milk,jam\n1,1,0\n0,0,1\n1,1,1\n1,0,0",
        "Our shop\ntea\tmilk\tjam\nTRUE\tTRUE\t\nFALSE\t\tx\nTRUE\tTRUE\tx\nTRUE\tFALSE\t",
    ],
)
def test_one_shop_however_it_is_saved(text):
    Path("shop.csv").write_bytes(text.encode())
    assert counts("shop.csv", 0.5) == SHOP


def test_a_tables_numbers_are_binned_and_its_identifiers_dropped():
    table = pd.DataFrame(
        {
            "id": range(12),
            "age": [2.5 * n for n in range(12)],
            "pet": ["cat"] * 4 + ["dog", None] * 4,
        }
    )
    found = counts(table, 4)
    assert found[("age=0 to 7.5", "pet=cat")] == found[("pet=dog",)] == 4
    assert len(found) == 6


def test_the_limit_stops_an_explosion_and_says_so():
    stopped = baskets([range(60)] * 2, limit=500)
    assert (stopped.status, stopped.itemset_count, stopped.rules) == ("limit", 500, [])
    assert baskets([range(3)], limit=12, report=False).status == "finished"
    assert baskets([range(3)], limit=11, report=False).status == "limit"


def test_the_report_keeps_names_as_text():
    baskets([["=a", "<b>"]] * 2, out="run")
    assert "'=a" in Path("run/rules.csv").read_text()
    assert "<b>" not in Path("run/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("source", "support", "message"),
    [
        ("even.csv", 0.5, "--layout"),
        (["ab"], 0.5, "list of items"),
        ([[]], 0.5, "no items"),
        ([[1]], 0, "above 0"),
        ([[1]], "lots", "a number"),
    ],
)
def test_refusals(source, support, message):
    Path("even.csv").write_text("a,b\na,c\nb,c")
    with pytest.raises(InputError, match=message):
        baskets(source, support)
