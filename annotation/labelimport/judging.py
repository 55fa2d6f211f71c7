"""Checking and scoring the rows of a file. Rows with equal cells are judged once."""

import json
from collections import Counter
from collections.abc import Callable
from typing import Any

import polars as pl

from annotation.labelimport.cells import CellReader
from annotation.labelimport.columns import Place, codes_in, columns_in, question_place
from annotation.labelimport.spec import LabelsSpec
from annotation.models import Item
from criteria import AnswerError, Checklist, Outcome, Rubric, Spans, clean_answers, score
from tabular.errors import InputError
from tabular.table import AnyTable

# The answers and the values, as JSON, or None for a row that holds no label.
Judged = tuple[str, str] | None

CHUNK = 900


def judge_outcome(
    table: AnyTable, rows: pl.DataFrame, outcome: Outcome, reader: CellReader
) -> pl.DataFrame:
    """`rows` have a `cell` from a `column`. Those with a label gain `answers` and `values`."""

    def judge(row: dict[str, Any]) -> Judged:
        try:
            value = reader.value(row["cell"], outcome)
        except InputError as error:
            raise InputError(f"“{row['column']}”: {error}") from error
        return None if value is None else ("{}", json.dumps({outcome.name: value}))

    return _each_distinct(table, rows, ["cell"], judge)


def judge_answers(
    table: AnyTable, rows: pl.DataFrame, rubric: Rubric, spec: LabelsSpec, reader: CellReader
) -> tuple[pl.DataFrame, list[str]]:
    """As `judge_outcome`, for rows that answer a rubric's questions. Also returns notes."""
    places = _places(table, rubric, spec)
    used = {column for place in places.values() for column in columns_in(place)}
    # The file's columns may have any names, so they go by their positions.
    names = {column: str(table.columns.index(column)) for column in used}
    rows = rows.with_columns(
        codes_in(table, c).gather(rows["row"]).alias(n) for c, n in names.items()
    )
    marks = any(isinstance(rubric.question(name), Spans) for name in places)
    texts = _fields_of(rows["item_id"].unique().to_list()) if marks else {}
    unasked: Counter[str] = Counter()

    def judge(row: dict[str, Any]) -> Judged:
        raw = {}
        for name, place in places.items():
            question = rubric.question(name)
            try:
                if isinstance(place, str):
                    raw[name] = reader.answer(row[names[place]], question)
                else:
                    raw[name] = reader.ticks({k: row[names[c]] for k, c in place.items()}, question)
            except InputError as error:
                column = place if isinstance(place, str) else name
                raise InputError(f"“{column}”: {error}") from error
        given = {name for name, answer in raw.items() if answer not in (None, [])}
        try:
            cleaned = clean_answers(rubric, raw, texts.get(row["item_id"]))
        except AnswerError:
            if given:
                raise
            return None
        # A question that the file lacks was not asked, which is not the same as left blank.
        answers = {name: answer for name, answer in cleaned.items() if name in places}
        if all(answer is None for answer in answers.values()):
            return None
        unasked.update(dict.fromkeys(given - answers.keys(), row["alike"]))
        return json.dumps(answers), json.dumps(score(rubric, answers))

    judged = _each_distinct(table, rows, [*names.values(), *["item_id"] * marks], judge)
    notes = [
        f"Answers to “{name}” left out, on rows where the rubric does not ask it: {count:,}."
        for name, count in sorted(unasked.items())
    ]
    return judged.drop(names.values()), notes


def _places(table: AnyTable, rubric: Rubric, spec: LabelsSpec) -> dict[str, Place]:
    """A checklist can't be absent, since it would score as if nothing were ticked."""
    found = {q.name: question_place(table, q, spec.questions.get(q.name)) for q in rubric.questions}
    for question in rubric.questions:
        needed = question.required or isinstance(question, Checklist) or not any(found.values())
        if needed and not found[question.name]:
            raise InputError(
                f"{table.name} has no column for the question “{question.name}” of {rubric.name}. "
                "Name its column, or import one outcome in place of the answers."
            )
    return {name: place for name, place in found.items() if place}


def _fields_of(items: list[int]) -> dict[int, dict[str, str]]:
    chunks = (items[start : start + CHUNK] for start in range(0, len(items), CHUNK))
    found = (Item.objects.filter(pk__in=chunk).values_list("pk", "fields") for chunk in chunks)
    return {pk: fields for chunk in found for pk, fields in chunk}


def _each_distinct(
    table: AnyTable, rows: pl.DataFrame, keys: list[str], judge: Callable[[dict[str, Any]], Judged]
) -> pl.DataFrame:
    distinct = rows.group_by(keys, maintain_order=True).agg(pl.all().first(), alike=pl.len())
    results = []
    for row in distinct.iter_rows(named=True):
        try:
            results.append(judge(row) or (None, None))
        except InputError as error:
            raise InputError(f"{table.name}, {table.place(row['row'])}, {error}") from error
    judged = pl.DataFrame(results, {"answers": pl.String, "values": pl.String}, orient="row")
    judged = judged.cast(pl.Categorical)
    known = distinct.select(keys).hstack(judged).drop_nulls("values")
    return rows.join(known, on=keys, maintain_order="left")
