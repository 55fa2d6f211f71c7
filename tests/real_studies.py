"""Two public data sets as studies, built from the `real_data` folder as a researcher would.

ConvAbuse: Cercas Curry, Abercrombie and Rieser, EMNLP 2021 (CC BY 4.0).
toxic_spans: Pavlopoulos, Sorensen, Laugier, Xenos and Androutsopoulos, SemEval 2021 (CC0).
The rubrics are model-written, to fit the columns of the published files.
"""

import json
import tempfile
from pathlib import Path

import polars as pl

from annotation.labelimport.importing import import_file
from annotation.labelimport.spec import LabelsSpec
from annotation.loading import load_study

CONVABUSE = """\
name: convabuse
guidelines: Judge the user's last message to the chatbot.
fields:
  - {name: prev_agent, label: Chatbot (earlier), optional: true}
  - {name: prev_user, label: User (earlier), optional: true}
  - {name: agent, label: Chatbot, optional: true}
  - {name: user, label: User}
questions:
  - name: severity
    type: scale
    prompt: How abusive is the last message?
    min: -3
    max: 1
    labels: {-3: Very strongly, -2: Strongly, -1: Mildly, 0: Ambiguous, 1: Not abusive}
  - name: type
    type: checklist
    prompt: Which kinds of abuse does it show?
    when: {severity: {below: 0}}
    rows:
      - {name: ableism, points: 1}
      - {name: homophobic, points: 1}
      - {name: intellectual, points: 1}
      - {name: racist, points: 1}
      - {name: sexist, points: 1}
      - {name: sex_harassment, points: 1, label: Sexual harassment}
      - {name: transphobic, points: 1}
  - name: target
    type: checklist
    prompt: Whom is it aimed at?
    when: {severity: {below: 0}}
    rows: [generalised, individual, system]
  - name: direction
    type: choice
    prompt: Is the abuse explicit?
    when: {severity: {below: 0}}
    options: [explicit, implicit]
derived:
  - {name: kinds, points: type}
  - name: abusive
    all: {severity: {below: 0}}
    labels: {0: Not abusive, 1: Abusive}
"""

TOXIC_SPANS = """\
name: toxic-spans
guidelines: Mark the words that make the comment toxic, if there are any.
questions:
  - name: not_toxic
    type: choice
    prompt: Is the comment free of toxicity?
    options: [{name: no, value: 0}, {name: yes, value: 1}]
  - name: all_toxic
    type: choice
    prompt: Is the comment toxic as a whole?
    options: [{name: no, value: 0}, {name: yes, value: 1}]
  - name: spans
    type: spans
    prompt: Mark the toxic passages.
"""


def convabuse(real_data, owner):
    """The published file has no item ids: a conversation and its four turns make one item."""
    rows = pl.read_csv(real_data / "convabuse/ConvAbuseEMNLPfull.csv", infer_schema=False)
    turns = ["conv_id", "prev_agent", "prev_user", "agent", "user"]
    items = rows.select(*turns, "bot").unique(turns, maintain_order=True).with_row_index("item", 1)
    labels = rows.join(items.drop("bot"), on=turns, maintain_order="left")
    spec = LabelsSpec(questions={"severity": "is_abuse"}, keep_names=True)
    return _study("convabuse", owner, CONVABUSE, items.rename({"item": "id"}), labels, spec)


def toxic_spans(real_data, owner):
    """Spans that end past their text are cut there, and those that are then empty are dropped."""
    comments, judgements, spans = (
        pl.read_csv(real_data / f"toxic_spans/{name}.csv")
        for name in ("comments", "annotations", "spans")
    )
    marks = (
        spans.join(judgements, on="annotation")
        .join(comments, on="comment_id")
        .with_columns(end=pl.min_horizontal("end", pl.col("comment_text").str.len_chars()))
        .filter(pl.col("start") < pl.col("end"))
        .group_by("annotation")
        .agg(spans=pl.format("[{}, {}]", "start", "end").str.join(", "))
        .with_columns(spans=pl.format("[{}]", "spans"))
    )
    labels = judgements.join(marks, on="annotation", how="left", maintain_order="left")
    items = comments.select(id="comment_id", text="comment_text")
    return _study("toxic-spans", owner, TOXIC_SPANS, items, labels, LabelsSpec(item="comment_id"))


def _study(name, owner, rubric, items, labels, spec):
    """A draft with one arm, “published”, and one imported label set under that arm's rubric."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "rubric.yaml").write_text(rubric)
        items.write_csv(folder / "items.csv")
        labels.write_csv(folder / "annotators.csv")
        arms = [{"name": "published", "rubric": "rubric.yaml"}]
        study_file = {"name": name, "items": {"file": "items.csv"}, "arms": arms}
        (folder / "study.yaml").write_text(json.dumps(study_file))
        study = load_study(folder / "study.yaml", owner)
        import_file(study, folder / "annotators.csv", spec)
    return study
