import csv
import io
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gumption import InputError
from gumption.core.tables import read_table

CLEAN = "town,price,count\nKöln,1234.5,3\nMünchen,-0.25,\nSt Ives,7,12\n"
EXPECTED = pd.DataFrame(
    {"town": ["Köln", "München", "St Ives"], "price": [1234.5, -0.25, 7], "count": [3, None, 12]}
)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def read(text, /, encoding="utf-8", **hints):
    Path("table.csv").write_bytes(text.encode(encoding))
    return read_table("table.csv", hints)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        GERMAN,
        GERMAN.replace("1234", "1.234"),
        "sep=;\n" + GERMAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " | "),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r\n\r\n,,\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("25,", "25,?"),
        CLEAN.replace("25,", "25,N/A"),
        CLEAN.replace("1234.5", '"$1,234.50"').replace("-0.25", "(0.25)"),
        "Prices, by town\n\n" + CLEAN,
        "Prices,,\nExported:,2024-05-01,\n,,\n" + CLEAN,
        "Prices; by town\nin euros\n" + GERMAN,
        '#{"a": 1, "b": 2, "c": 3}\n' + CLEAN,
        CLEAN + "Total,1241.25,15\n",
        CLEAN + "\nSource: the town halls\n",
    ],
)
def test_as_people_save_it(text):
    pd.testing.assert_frame_equal(read(text).frame(), EXPECTED)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_windows_encodings(encoding):
    pd.testing.assert_frame_equal(read(GERMAN, encoding).frame(), EXPECTED)


def test_an_accent_far_down_a_file_is_read():
    assert read("word\n" + "plain\n" * 50_000 + "café\n").column("word").iloc[-1] == "café"


def test_workbooks_parquet_and_frames():
    book = openpyxl.Workbook()
    book.active.append(["A note"])
    sheet = book.create_sheet("Data")
    for row in (["Prices"], [], list(EXPECTED), *EXPECTED.replace({np.nan: None}).to_numpy()):
        sheet.append([None, *row])
    book.save("table.XLSX")
    EXPECTED.to_parquet("table.parquet")
    as_text = pd.read_csv(io.StringIO(GERMAN), sep=";", dtype=str)
    for source in ("table.XLSX", "table.parquet", EXPECTED, as_text):
        pd.testing.assert_frame_equal(read_table(source).frame(), EXPECTED)
    book.copy_worksheet(sheet).title = "Other"
    book.save("two.xlsx")
    with pytest.raises(InputError, match="--read sheet='Data' or --read sheet='Other'"):
        read_table("two.xlsx")
    assert len(read_table("two.xlsx", {"sheet": "Other"})) == 3


def test_no_header_and_repeated_names():
    assert read("a,1.5,7\nb,2.5,9\n").frame().shape == (2, 3)
    assert read("red,big\nblue,small\nred,small\n").frame().shape == (3, 2)
    assert read("x,x,,X \n1,2,3,4\n5,6,7,9\n").names == ["x", "x (2)", "column 3", "X"]
    assert read("Unit Price\n1\n").numbers("unit_price") == [1]


def test_what_only_looks_like_a_number_or_a_gap_stays_text():
    table = read("zip,country,answer,share\n01234,NA,None,5%\n98101,US,Some,12.5%\n")
    assert table.frame().to_numpy().tolist() == [
        ["01234", "NA", "None", 0.05],
        ["98101", "US", "Some", 0.125],
    ]


@pytest.mark.parametrize(
    "dates",
    ["2024-03-04 2024-03-25", "04/03/2024 25/03/2024", "3/4/24 3/25/24", "4-Mar-2024 25-MAR-2024"],
)
def test_date_spellings(dates):
    column = read("n,when\n1,{}\n5,{}\n".format(*dates.split())).column("when")
    assert column.dt.strftime("%Y-%m-%d").tolist() == ["2024-03-04", "2024-03-25"]


@pytest.mark.parametrize(
    ("text", "hint", "first"),
    [
        ("a;b\n1.234;x\n2.500;y\n", "decimal=comma", 1234),
        ("a;b\n1,234;x\n2,500;y\n", "decimal=comma", 1.234),
        ('a,b\n"1,234",x\n7,y\n', "decimal=point", 1234),
        ("a,b\n01/02/2024,x\n03/04/2024,y\n", "dates=day-first", pd.Timestamp("2024-02-01")),
        ("0,1\n5.5,2\n9,4.5\n", "header=true", 5.5),
        ("a\n1\n2\n3x\n4\n", "text=a", "1"),
    ],
)
def test_an_ambiguity_is_named_with_the_hint_that_settles_it(text, hint, first):
    with pytest.raises(InputError, match=rf"line \d.*--read {hint}"):
        read(text).frame()
    assert read(text, **dict([hint.split("=")])).frame().iloc[0, 0] == first


def test_other_numbers_settle_a_decimal_mark():
    assert read("a;b\n1,234;0,5\n2,500;3\n").numbers("a").tolist() == [1.234, 2.5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        ("a,b\n1,2\n3,4,5\n6,7\n8,9\n", "line 3: there are 3 cells"),
        ("a,b,c\n1,2,3\n4,5,6\n7,8", "line 4: there are 2 cells"),
        ('a,b\n1,"x\n2,y\n3,z\n', "never closed"),
        ("price\n1,5\n2,75\n", "two cells or one number"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text).frame()


def test_a_file_past_the_limit_is_refused():
    with pytest.raises(InputError, match="the limit is"):
        read(CLEAN, max_megabytes=1e-5)


_WORDS = st.text('xyz ,;"é\n', max_size=6).map(lambda text: f"q{text}q")


@given(
    st.lists(st.tuples(_WORDS, st.floats(-1e9, 1e9), st.integers(-999, 999)), min_size=1),
    st.sampled_from([",", ";", "\t"]),
    st.sampled_from([".", ","]),
)
def test_whatever_csv_writes_is_read_back_or_refused(rows, separator, mark):
    text = io.StringIO()
    written = [(word, repr(real).replace(".", mark), whole) for word, real, whole in rows]
    csv.writer(text, delimiter=separator).writerows([("word", "real", "whole"), *written])
    table = read(text.getvalue(), decimal={".": "point", ",": "comma"}[mark])
    assert list(table.frame().itertuples(index=False, name=None)) == rows


def test_tab_separated_text_keeps_quotes_that_were_never_escaped():
    Path("a.tsv").write_text('ham\t"Wait\nspam\t"Win" now\nham\tfine"\n')
    assert read_table("a.tsv").cells("column 2") == ['"Wait', '"Win" now', 'fine"']
    Path("b.tsv").write_text('ham\t"two\nlines"\nham\t"a ""b"""\n')
    assert read_table("b.tsv").cells("column 2") == ["two\nlines", 'a "b"']


def test_a_name_matches_when_it_is_written_as_words():
    Path("laps.csv").write_text("Cur Lap Time,speed x\n1,2\n3,4\n5,6\n7,fast\n")
    table = read_table("laps.csv")
    assert table.numbers("curLapTime").tolist() == [1, 3, 5, 7]
    with pytest.raises(InputError, match=r"is not a number\. Mend it\.$"):
        table.numbers("speedX")


@pytest.mark.parametrize("later", ["12:00+02", "12:00 +0200", "10:00 UTC", "10:00Z"])
def test_times_in_several_zones_are_in_utc(later):
    times = read(f"n,at\n1,2024-03-25 10:00\n2,2024-03-25 {later}\n").column("at")
    assert times.tolist() == [pd.Timestamp("2024-03-25 10:00Z")] * 2
