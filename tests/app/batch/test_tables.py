import csv
import io
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from worldlink.app.batch.records import Answer, Record, TableRow
from worldlink.app.batch.writers import ADDED, WholeTable, inert


@pytest.mark.parametrize(("separator", "encoding"), [(",", "utf-8"), (";", "cp1252"), (";", "utf-8-sig")])
def test_the_table_comes_back_whole(run, separator, encoding):
    table = [
        ["Sightings", "", ""],
        ["", "", ""],
        ["Nr", "Seen", "Note"],
        ["007", "café möwe", 'a; b,\n"c"'],
        ["8", "", "-5"],
        ["9", "x" * 2001, ""],
        ["10", "herring gulls", "=1+1"],
    ]
    with Path("in.csv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows(table)
    ended = run("in.csv", "--name-column", "seen")
    rows = ended.rows(separator)
    assert [row[:3] for row in rows] == [*table[:-1], ["10", "herring gulls", "'=1+1"]]
    assert [row[3] for row in rows] == ["", "", "link_id", "3", "", "", "2"]
    assert rows[-1][4] == "Herring gull" and 0 < float(rows[-1][5]) <= 1
    assert ended.status == 3 and "in.csv:6: " in ended.said


def test_a_table_can_be_linked_twice(run):
    run("--name-column", "a", "-o", "once.csv", stdin="a,b\nsea mill,herring gull\n")
    assert Path("once.csv").read_bytes().startswith("\ufeffa,b,".encode())
    header, row = run("once.csv", "--name-column", "b").rows()
    assert (header[2::3], row[2::3]) == (["link_id", "link_id_2"], ["1", "2"])


def test_a_repeated_name_is_linked_once(run, linker, monkeypatch):
    link, texts = linker.link, []
    monkeypatch.setattr(linker, "link", lambda *call: texts.extend(d.text for d in call[1]) or link(*call))
    rows = run("--name-column", "seen", stdin="seen\n" + "sea mill\nherring gull\n" * 300).rows()
    assert ([row[1] for row in rows[1:]], texts) == (["1", "2"] * 300, ["sea mill", "herring gull"])


def test_a_column_of_text_in_a_workbook(run):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me"])
    sheet = workbook.create_sheet("Tickets")
    for row in [["Ticket", "Body"], [41, "The tide mill leaks."], [], [42, "A herring gull nests."]]:
        sheet.append(row)
    workbook.save("in.xlsx")
    ended = run("in.xlsx", "--text-column", "Body", "--id-column", "Ticket")
    assert ([answer["id"] for answer in ended.answers], ended.best) == (["41", "42"], [["1"], ["2"]])
    assert "--sheet gives the sheet '9'" in run("in.xlsx", "--text-column", "Body", "--sheet", "9").error.detail


def test_commas_in_a_single_column_separate_nothing(run):
    ended = run("--name-column", "seen", "--to", "jsonl", stdin="seen\ngull, herring\nmill, tide\n")
    assert [answer["row"] for answer in ended.answers] == [{"seen": "gull, herring"}, {"seen": "mill, tide"}]


def test_a_table_without_a_header(run):
    rows = run("--name-column", "2", "--header", "0", "--to", "tsv", stdin="a,sea mill\nb,gull\n").rows("\t")
    assert [row[:3] for row in rows] == [["a", "sea mill", "1"], ["b", "gull", "2"]]


def test_what_is_missing_is_named(run):
    assert "--name-column" in run("harbour.csv").error.detail
    assert "only 'id', 'name'" in run("harbour.csv", "--name-column", "Tier").error.detail
    assert "one by one" in run("harbour.csv", "harbour.csv", "--name-column", "name").error.detail


@pytest.mark.parametrize("cell", ["=1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t1", "＝1", "-E1", "+1e1+1"])
def test_a_formula_is_made_text(cell):
    assert inert(cell) == f"'{cell}"


@pytest.mark.parametrize("cell", ["-5", "+3,25", "-1.5e-3", "-12%", "-", "a=b", ""])
def test_numbers_and_words_stay(cell):
    assert inert(cell) == cell


@given(st.lists(st.text('=@+-1a ,;"\r\n\t', max_size=5), min_size=2, max_size=4))
def test_no_cell_is_lost_moved_or_run(cells):
    written = WholeTable(",", False).write(Answer(Record("", "", None, TableRow(cells, ["a", "b"], None))))
    (row,) = csv.reader(io.StringIO(written.decode(), newline=""))
    assert [cell.removeprefix("'") for cell in row] == [*cells[:2], *[""] * len(ADDED), *cells[2:]]
    assert not any(cell.lstrip().startswith(("=", "@")) for cell in row)
