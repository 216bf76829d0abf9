import datetime
import io
import zipfile

import openpyxl


def workbook(change=lambda book: None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    change(book)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def parts_of(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name: archive.read(name) for name in archive.namelist()}


TREES = [["Name", "Description"], ["Ash", "Tall"], ["Elm", "Broad"]]


def test_cells_are_read_as_they_are_shown(read):
    def pad_the_id(book):
        book["Stock"]["B4"].number_format = "000"

    rows = [["Stock list"], [], [None, "id", "name", "price", "since", "sold"]]
    rows += [[None, 7, " Lamp ", 0.1 + 0.2, datetime.date(2024, 3, 1), True], [None, 12.0, 1984, "#N/A"]]
    result = read(workbook(pad_the_id, Stock=rows))
    assert (result.ids, result.titles) == (["007", "12"], ["Lamp", "1984"])
    assert [e.metadata for e in result.entities] == [{"price": "0.3", "since": "2024-03-01", "sold": "TRUE"}, {}]


def test_the_sheet_with_the_table_is_found_and_another_can_be_picked(read, refusal):
    content = workbook(Cover=[["Our trees"], ["Made in spring"]], Trees=TREES, Birds=[["Name"], ["Wren"]])
    result = read(content)
    assert (result.titles, result.report.columns.sheet) == (["Ash", "Elm"], "Trees")
    assert read(content, sheet="birds").titles == read(content, sheet=3).titles == ["Wren"]
    assert "'Cover', 'Trees', 'Birds'" in refusal(content, sheet="Fish").detail


def test_a_wrongly_stated_size_loses_no_row(read, zipped):
    parts = parts_of(workbook(Trees=TREES))
    parts["xl/worksheets/sheet1.xml"] = parts["xl/worksheets/sheet1.xml"].replace(b'ref="A1:B3"', b'ref="A1"')
    assert read(zipped(parts))["Elm"].description == "Broad"


def test_a_row_far_below_is_refused(refusal, zipped, monkeypatch):
    monkeypatch.setattr("worldlink.index.formats.workbook.MAX_SHEET_ROWS", 1000)
    parts = parts_of(workbook(Trees=TREES))
    parts["xl/worksheets/sheet1.xml"] = parts["xl/worksheets/sheet1.xml"].replace(b'<row r="3"', b'<row r="999999999"')
    assert refusal(zipped(parts)).code == "file_too_large"


def test_damaged_and_other_workbooks_are_refused(refusal, zipped):
    parts = parts_of(workbook(Trees=TREES))
    assert "Save it again as .xlsx" in refusal(zipped({"xl/workbook.xml": parts["xl/workbook.xml"]})).detail
    assert ".xls" in refusal(b"\xd0\xcf\x11\xe0" + bytes(600)).detail
