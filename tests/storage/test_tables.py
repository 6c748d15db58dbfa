import csv
import hashlib
import json
import subprocess
import sys
import zipfile

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenmind.core.errors import EvenmindError
from evenmind.storage.formats import grid
from evenmind.storage.tables import read_table

WANTED = ("text", "label")
ROWS = [["Tired, but café-calm", "None"], ["all; fine", "007"]]
CLEAN = 'text,label\n"Tired, but café-calm",None\nall; fine,007\n'
RECORDS = [dict(zip(WANTED, row, strict=True)) for row in ROWS]


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv", wanted=WANTED, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, wanted=wanted, **options)

    return read


def cells(table):
    return [list(row) for row in zip(*map(table.column, WANTED), strict=True)]


def save_workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("wanted", [WANTED, ()], ids=["wanted", "unaided"])
@pytest.mark.parametrize(
    "content",
    [
        pytest.param(CLEAN, id="clean"),
        pytest.param("\ufeff" + CLEAN, id="byte-order-mark"),
        pytest.param(CLEAN.replace("\n", "\r\n"), id="crlf"),
        pytest.param(CLEAN.replace("\n", "\r"), id="cr"),
        pytest.param("\n" + CLEAN.replace("\n", "\n,\n \n"), id="empty-rows"),
        pytest.param("March export\n\n" + CLEAN, id="title"),
        pytest.param("March export,\n" + CLEAN, id="padded-title"),
        pytest.param(CLEAN.replace("text,label", " Text , LABEL"), id="header-spelling"),
        pytest.param(CLEAN.replace("007", "007,,"), id="trailing-separators"),
        pytest.param('sep=;\ntext;label\nTired, but café-calm;None\n"all; fine";007', id="semicolons"),
        pytest.param("text\tlabel\nTired, but café-calm\tNone\nall; fine\t007", id="tabs"),
        pytest.param('label, text\nNone, "Tired, but café-calm"\n007, all; fine', id="spaced"),
    ],
)
def test_saved_forms_give_the_clean_rows(read, content, wanted):
    assert cells(read(content, wanted=wanted)) == ROWS


def test_wanted_names_find_the_header_below_a_full_row(read):
    assert cells(read("Exported by,the clinic\n" + CLEAN)) == ROWS


@pytest.mark.parametrize("name", ["data.json", "data.jsonl"])
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        json.dumps({"version": 1, "data": RECORDS}),
        "\ufeff" + "\r\n\r\n".join(map(json.dumps, RECORDS)),
    ],
    ids=["list", "indented", "wrapped", "lines"],
)
def test_json_layout_is_told_by_content(read, name, content):
    assert cells(read(content, name)) == ROWS


def test_typed_values_become_text(read):
    table = read(
        '{"text": "a\u2028b", "label": 1.0}\n{"text": "c", "label": null}\n{"label": true}', "d.jsonl"
    )
    assert cells(table) == [["a\u2028b", "1"], ["c", ""], ["", "True"]]


def test_parquet(tmp_path):
    columns = {"text": [b"caf\xc3\xa9", b"b"], "label": [1.0, float("nan")]}
    pyarrow.parquet.write_table(pyarrow.table(columns), tmp_path / "d.parquet")
    assert cells(read_table(tmp_path / "d.parquet")) == [["café", "1"], ["b", ""]]


def test_the_sheet_with_the_wanted_columns_is_read(tmp_path):
    path = save_workbook(tmp_path / "d.xlsx", Notes=[["a", "b"], [1, 2]], Data=[["Title"], [], WANTED, *ROWS])
    table = read_table(path, wanted=WANTED)
    assert (cells(table), table.place(0)) == (ROWS, f"{path}, row 4")


def test_two_fitting_sheets_need_a_choice(tmp_path):
    path = save_workbook(tmp_path / "d.xlsx", March=[WANTED, ROWS[0]], April=[WANTED, ROWS[1]])
    with pytest.raises(EvenmindError, match="`sheet: March`"):
        read_table(path, wanted=WANTED)
    with pytest.raises(EvenmindError, match="Did you mean 'April'"):
        read_table(path, sheet="Apirl")
    assert cells(read_table(path, sheet="april")) == ROWS[1:]


def test_an_archive_is_read_if_it_holds_one_data_file(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "d.zip", "w") as archive:
        archive.writestr("notes.txt", "About the data")
        archive.writestr("d.csv", CLEAN)
    assert cells(read_table(path)) == ROWS
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("e.csv", CLEAN)
    with pytest.raises(EvenmindError, match="holds 2 data files"):
        read_table(path)


def test_lines_count_breaks_within_cells(read):
    content = 'text,label\n"two\nlines",1\n\nnext,0\n'
    table = read(content)
    assert (table.lines, table.checksum) == ([2, 5], hashlib.sha256(content.encode()).hexdigest())


@given(
    texts=st.lists(st.text(st.sampled_from('ab ,;|\t"\n\r{}é\u2028')), min_size=1, max_size=5),
    separator=st.sampled_from(",;\t|"),
)
def test_any_written_text_reads_back(tmp_path_factory, texts, separator):
    rows = [[text, "1"] for text in texts]
    with (path := tmp_path_factory.getbasetemp() / "any.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([WANTED, *rows])
    assert read_table(path, wanted=WANTED).rows == rows


@pytest.mark.parametrize(
    ("encoding", "advice"), [("cp1252", "data.csv:2: .*`encoding: cp1252`"), ("utf-16", "`encoding: utf-16`")]
)
def test_another_encoding_is_refused_with_the_line_that_fixes_it(read, encoding, advice):
    with pytest.raises(EvenmindError, match=advice):
        read(CLEAN.encode(encoding))
    assert cells(read(CLEAN.encode(encoding), encoding=encoding)) == ROWS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("d.csv", "text,label\nok,1\nsecret, more,1\n", "d.csv:3: this row has 3 cells"),
        ("d.csv", 'text,label\nok,1\n"secret,1\nok,0\n', "d.csv:3: a cell opens with a double quote"),
        ("d.csv", "text,label\nsecret,1".encode("utf-16-le"), "not utf-8 text"),
        ("d.csv", "text,label\n", "no rows"),
        ("d.csv", "", "no rows"),
        ("d.jsonl", '{"text": "a"}\n{"text": "secret\n', "d.jsonl:2: "),
        ("d.jsonl", '{"text": "secret\n{"text": "a"}\n', "d.jsonl:1: "),
        ("d.json", '["secret"]', "record 1: expected an object"),
        pytest.param("d.json", "[" * 100_000, "nested too deeply", id="deep"),
        ("d.xlsx", "secret", "not a .xlsx file"),
        ("d.parquet", "secret", "not a .parquet file"),
        ("d.xls", "secret", "Save it as .csv"),
        pytest.param("d.csv", "a," * 3_000 + "\nsecret", "2,000 columns", id="wide"),
    ],
)
def test_a_bad_file_is_named_and_not_quoted(read, name, content, message):
    with pytest.raises(EvenmindError, match=message) as caught:
        read(content, name)
    assert "secret" not in str(caught.value)


def test_size_limit_counts_unpacked_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr(grid, "MAX_FILE_BYTES", 1_000)
    (tmp_path / "d.csv").write_text(CLEAN * 100, encoding="utf-8")
    with zipfile.ZipFile(tmp_path / "d.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(tmp_path / "d.csv", "d.csv")
    for name in ("d.csv", "d.zip"):
        with pytest.raises(EvenmindError, match="holds over"):
            read_table(tmp_path / name)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Texts,label\nsecret,1\n", "Did you mean 'Texts'"),
        ("message,outcome\nsecret,label\n", "Its columns are: message, outcome"),
        ("text,Text ,label\nsecret,b,1\n", "2 columns are named 'text'"),
        ("my secret,1\nother,0\n", "has a header row"),
        ("my secret,Label\nother,Calm\n", "has a header row"),
        ("secret,Yes\nother,Yes\n", "has a header row"),
    ],
)
def test_a_missing_column_gets_advice_that_shows_no_post(read, content, message):
    table = read(content)
    with pytest.raises(EvenmindError, match=message) as caught:
        table.column("text")
    assert "secret" not in str(caught.value) + repr(table)


def test_text_formats_load_no_heavy_library(tmp_path):
    (tmp_path / "d.json").write_text(json.dumps(RECORDS))
    script = """
import pathlib, sys
from evenmind import catalog
from evenmind.storage import datasets, tables
datasets.load_dataset(catalog.tasks()["sample-stress"])
tables.read_table(pathlib.Path("d.json"))
print(sorted({"pandas", "pyarrow", "openpyxl", "pooch"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).strip() == "[]"


def test_stray_quotes_in_a_tsv_cannot_swallow_rows(tmp_path):
    path = tmp_path / "raw.tsv"
    path.write_text('text\tlabel\n"Enough, she said\t1\nA calm day\t0\nHe is 6 foot 2"\t0\n')
    with pytest.raises(EvenmindError, match=r"raw\.tsv:2: a cell opens with a double quote"):
        read_table(path, wanted=["text", "label"])
