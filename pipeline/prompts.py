"""Reads the questions of a prompts file, or of a manifest that carries its own."""

from collections import defaultdict
from collections.abc import Sequence
from unicodedata import normalize

from detector.interface import Prompt
from detector.text import has_words
from pipeline.responses import MIN_WORDS, Question, unnamed
from pipeline.tables import Row, Table


def read_questions(table: Table) -> dict[str, Question]:
    """By id. Further rows of an id add sample answers, and may leave the other cells empty."""
    groups = defaultdict(list)
    for row in table.rows:
        if not (row["prompt_id"] or row["prompt"]):
            raise table.error(row, "neither a prompt_id nor a prompt; repeat the prompt_id on each of its rows")
        if "prompt_id" in table.columns and not row["prompt_id"] and not row["file"]:
            raise table.error(row, "a prompt with no prompt_id; a prompt of several lines belongs in one cell")
        groups[question_id(row)].append(row)
    return {name: question_of(table, rows) for name, rows in groups.items()}


def question_id(row: Row) -> str:
    return row["prompt_id"] or unnamed(Prompt(row["prompt"], row["context"])).id


def question_of(table: Table, rows: Sequence[Row]) -> Question:
    """The question that these rows describe between them."""
    name = question_id(rows[0])

    def agreed(column: str) -> str:
        filled = [row for row in rows if row[column]]
        for row in filled:
            if not same_wording(row[column], filled[0][column]):
                raise table.error(row, f"the prompt_id {name} has another {column} on line {filled[0].line}")
        return filled[0][column].replace("\r\n", "\n") if filled else ""

    text, fewest = agreed("prompt"), agreed("min_words").removesuffix(".0")
    if not has_words(text):
        raise table.error(rows[0], f"the prompt {name} has no wording")
    if fewest and not (fewest.isdecimal() and len(fewest) < 6):
        raise table.error(rows[0], f"min_words must be a whole number, not {fewest!r}")
    samples = tuple(dict.fromkeys(row["sample_answer"] for row in rows if row["sample_answer"]))
    return Question(name, Prompt(text, agreed("context"), samples), int(fewest or MIN_WORDS), agreed("spoken_as"))


def same_wording(one: str, other: str) -> bool:
    return one == other or normalize("NFC", one).split() == normalize("NFC", other).split()
