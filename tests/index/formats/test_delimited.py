import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

ROWS = [
    ["id", "name", "description"],
    ["007", "Café crème", "Coffee with cream; hot, in a large cup"],
    ["NA", "Müsli bar", 'Oats, nuts and "wild" honey\npressed flat'],
]


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_rows(result):
    return [[entity.id, entity.title, entity.description] for entity in result.entities]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_any_usual_separator_and_encoding(read, separator, encoding):
    result = read(saved(ROWS, delimiter=separator).encode(encoding))
    assert as_rows(result) == ROWS[1:]
    assert result.report.separator == separator


@pytest.mark.parametrize(
    ("encoding", "title", "description"),
    [
        ("cp1251", "Маяк", "Башня с огнём на берегу моря, указывающая путь судам"),
        ("shift_jis", "灯台", "岬や港に建てられ、光で船に位置を知らせる塔です"),
        ("gbk", "灯塔", "建在海岸或岛上，用灯光为船只指示方向的高塔"),
        ("cp1252", "Straße", "Ein befestigter Weg für Fahrzeuge"),
        ("cp1252", "Tom’s bar", "Drinks – from 5 €"),
    ],
)
def test_older_encodings(read, encoding, title, description):
    result = read(f"title,description\n{title},{description.replace(',', '')}\n".encode(encoding))
    assert result.titles == [title]


def test_the_first_accent_may_be_far_down(read):
    rows = "".join(f"plain row number {n}\n" for n in range(20_000))
    result = read(f"name\n{rows}Tom’s café – Müller Straße\n".encode("cp1252"))
    assert result.titles[-1] == "Tom’s café – Müller Straße"
    assert "give `encoding`" in result.report.notes[0]


def test_encoding_and_separator_can_be_named(read, refusal):
    content = "name~type\nŁódź~city\n".encode("cp852")
    assert read(content, encoding="cp852", separator="~")["Łódź"].types == ["city"]
    assert "is not utf-8" in refusal(content, encoding="utf-8").detail


def test_excels_separator_line(read):
    assert read("sep=;\nname;about\nAsh, white;A tree\n")["Ash, white"].description == "A tree"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_line_ends(read, line_end):
    assert as_rows(read(saved(ROWS, lineterminator=line_end, quoting=csv.QUOTE_ALL))) == ROWS[1:]


def test_a_list_of_names_is_not_cut(read):
    names = ["Quill, Ada", "Öster, Bram", "Marsh, Cleo"]
    assert read("Name\n" + "\n".join(names)).titles == names
    names = ["Mercury", "Salt, smoked", '"Long" Tom', "#1 crude", "Venus"]
    assert read("\n".join(names), "list.txt").titles == names


def test_commas_in_sentences_are_not_the_separator(read):
    result = read("Q1;Ash;A tall, grey tree\nQ2;Elm;A broad, dark tree\n")
    assert result["Elm"].description == "A broad, dark tree"


def test_an_open_quote_is_refused_rather_than_swallow_rows(refusal):
    error = refusal('name,description\nAsh,A tree\nElm,"A tree\nOak,A tree\nYew,"Dark, old"\n')
    assert error.code == "invalid_file"
    assert error.detail.startswith("Row 3 opens a quotation")
    assert refusal('name,description\nAsh,"cut sho').detail.startswith("Row 2")


def test_tabs_need_no_quoting(read):
    result = read('name\tdescription\n"Long" Tom\tA gun\nNail\t"2 inches\nPin\tSmall\n')
    assert result.titles == ['"Long" Tom', "Nail", "Pin"]


def test_padding_and_nuls_are_dropped(read):
    result = read('id , name , description\n 1 , "Ash, white" ,  A tree\0\0 \n')
    assert as_rows(result) == [["1", "Ash, white", "A tree"]]


def test_cells_beyond_the_header_are_kept_and_reported(read):
    result = read("name,description\nAsh,A tree\nOak,A tree\nElm,A tree, broad\n")
    assert result["Elm"].metadata == {"column 3": "broad"}
    assert "more cells than the header" in result.report.notes[0]


cells = st.text(st.sampled_from("ab é漢,;|\t\n\"'#"), max_size=12).map(lambda text: f"x{text}y")


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=6), st.sampled_from(",;\t|"))
def test_whatever_csv_writes_is_read_back(read, pairs, separator):
    rows = [[f"id{n}", title, description] for n, (title, description) in enumerate(pairs)]
    result = read(saved([ROWS[0], *rows], delimiter=separator))
    assert as_rows(result) == [[id_, " ".join(title.split()), description] for id_, title, description in rows]


def test_rows_that_were_saved_as_one_cell_each_are_split_again(read):
    result = read('"term,definition"\n"Ash,""Tall, grey"""\nElm\n\n"Oak,Old"\n')
    assert [(e.title, e.description) for e in result.entities] == [("Ash", "Tall, grey"), ("Elm", ""), ("Oak", "Old")]
    assert read('"Quill, Ada"\n"Öster, Bram"\n').titles == ["Quill, Ada", "Öster, Bram"]
