import csv
import datetime
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from pipeline import OfftopicError
from pipeline.tables import format_table, read_table

ROWS = [["007", "Describe a café.\nYou should say: where, when; and \u201cwhy\u201d"], ["q2", 'Say "hello", please']]


def read(path):
    return [[row["prompt_id"], row["prompt"]] for row in read_table(path, ["prompt"]).rows]


@given(
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([["prompt_id", "prompt"], ["Prompt ID", " PROMPT ", ""]]),
    st.sampled_from([[], [["Spring test, form B"], []], [["sep=;"]]]),
    st.sampled_from([[], [[]], [["", ""]]]),
)
def test_a_table_however_it_was_saved(tmp_path_factory, encoding, delimiter, newline, header, title, blank):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, lineterminator=newline).writerows([*title, header, ROWS[0], *blank, ROWS[1]])
    path = tmp_path_factory.mktemp("table") / "prompts.csv"
    path.write_bytes(out.getvalue().encode(encoding))
    assert read(path) == ROWS


@given(st.lists(st.text() | st.text("'=+-@\t\r\n 1a\","), min_size=1, max_size=5))
def test_text_is_never_a_formula_and_reads_back_unchanged(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("table") / "results.csv"
    path.write_bytes(format_table(["id", "text"], [{"id": n, "text": text} for n, text in enumerate(texts)]))
    assert [row.cells["text"] for row in read_table(path, ["text"]).rows] == texts
    for _, cell in csv.reader(io.StringIO(path.read_bytes().decode(), newline="")):
        assert not cell.lstrip().startswith(("=", "+", "-", "@")) or float(cell) <= 0


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    book = Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in (["Form B"], ["Prompt_ID", "Prompt", "Start"], [7, ROWS[0][1], datetime.time(1, 30)], ROWS[1]):
        sheet.append(row)
    sheet["A3"].number_format, sheet["C3"].number_format = "000", "h:mm"
    book.save(tmp_path / "prompts.xlsx")
    assert read(tmp_path / "prompts.xlsx") == ROWS
    assert read_table(tmp_path / "prompts.xlsx", ["start"]).rows[0]["start"] == "1:30"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("prompt_id,prompt\nq1,Well, what do you think?\n", "line 2: more cells than headings"),
        ('prompt_id,prompt\nq1,"Two\nlines"\nq2,"Unclosed\nq3,Next\n', "line 4: unbalanced quotation marks"),
        ("prompt,Prompt\na,b\n", "two columns named prompt"),
        ("q1,Describe your town.\n", "header row that names prompt"),
        ("", "header row that names prompt"),
        ("PK\x03\x04 and no more", "cannot be read as an XLSX"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "prompts.csv").write_text(text)
    with pytest.raises(OfftopicError, match=message):
        read(tmp_path / "prompts.csv")
