"""A trained model as a zip file, with its model card."""

import json
import zipfile
from tempfile import TemporaryFile
from typing import IO

from django.template.loader import render_to_string
from django.utils.text import slugify

from annotation import logbook
from reports.formats import as_markdown, escape_markdown
from reports.table import Cell, Table, count_cell, number_cell
from tabular.errors import InputError
from training.allowed import shown
from training.distilling import tfidf
from training.distilling.examples import describe
from training.distilling.summary import contenders, settings_in_words
from training.models import TrainedModel


def folder_name(model: TrainedModel) -> str:
    return slugify(str(model)) or "model"


def zipped(model: TrainedModel, by: logbook.Actor) -> IO[bytes]:
    """A temporary file for the caller to close. Weights don't compress, so nothing is."""
    if not model.has_weights:
        raise InputError(f"“{model}” has not finished training, or its weights are gone.")
    file = TemporaryFile()  # noqa: SIM115
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(f"{folder_name(model)}/README.md", card(model))
        for path in sorted(model.folder.iterdir()):
            archive.write(path, f"{folder_name(model)}/{path.name}")
    logbook.record(model.study, by, logbook.Action.EXPORT, f"the model “{model}”")
    file.seek(0)
    return file


def card(model: TrainedModel) -> str:
    results = model.results or {}
    scores = [
        [Cell(name), number_cell(each["accuracy"]), number_cell(each["macro_f1"])]
        for name, each in contenders(model)
    ]
    classes = [
        [
            Cell(str(at)),
            Cell(each["name"]),
            Cell(str(each["value"])),
            count_cell(each["n_training"]),
        ]
        for at, each in enumerate(results["classes"])
    ]
    tables = [
        Table("", "Classes", ["Id", "Label", "Value", "Trained on"], classes, n_text=3),
        Table("", "On the held-out items", ["Model", "Accuracy", "Macro-F1"], scores),
    ]
    on_the_hub = not model.is_tfidf and shown(model.base_model) == model.base_model
    context = {
        "model": model,
        "name": escape_markdown(str(model)),
        "labels": escape_markdown(model.source_name),
        "base_model": json.dumps(model.base_model) if on_the_hub else "",
        "folder": folder_name(model),
        "settings": settings_in_words(model),
        "left_out": describe(results["left_out"]),
        "tables": [as_markdown(table).decode().strip() for table in tables],
        "options": ", ".join(f"{name}={value!r}" for name, value in tfidf.OPTIONS.items()),
    }
    return render_to_string("training/model_card.md", context)
