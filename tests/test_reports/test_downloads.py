import csv
import io
import json
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from annotation.models import Rater
from reports.charts import Plot
from reports.charts.heatmap import Heatmap
from reports.charts.intervals import Intervals, Point
from reports.charts.rendering import render
from reports.charts.shares import Shares
from reports.document import Document, Text, plot_in
from reports.formats import as_csv, as_latex, as_markdown
from reports.table import Cell, Table, estimate_cell, number_cell
from reports.wording import one_line
from tests.factories import StudyFactory
from tests.test_reports.helpers import Reader, command, two_arms

ODD = st.text(st.sampled_from([*"\\{}$&#^_%~|<>*[]`=+-@\"',;!a1 \n\0κ漢"]), min_size=1, max_size=12)


def table_of(text):
    return Table("t", text, [text, "b"], [[Cell(text), number_cell(-0.00001)]], help=text)


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def texts_of(svg):
    return [each.text or "" for each in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def charts(text):
    return [
        Intervals([Point(text, 0.5, 0.2, 0.7), Point("b", None, group=text)], text),
        Shares([text, "b"], [(text, [0.4, 0.6])]),
        Heatmap([text, "b", "c"], [(0, 1, -0.3), (0, 2, 0.9)], text),
    ]


@given(ODD)
@example("-")
@example("+ a")
@example("1. a")
@example("---")
def test_any_text_stays_text_in_markdown(text):
    html = MarkdownIt("js-default", {"html": True}).render(as_markdown(table_of(text)).decode())
    page = BeautifulSoup(html, "html.parser")
    assert [cell.text for cell in page.select("td")] == [one_line(text), "0.000"]
    assert not page.select("a, code, em, li, h1, hr")


@given(ODD)
def test_any_text_stays_text_in_latex(text):
    def skeleton(text):
        escaped = r"\\text[a-z]+\{\}|\\[&%$#_{}]|\{[][*]\}|\$\\kappa\$"
        rest = re.sub(escaped, "", as_latex(table_of(text)).decode())
        return re.findall(r"\\[a-z]*|[][{}$&#^_%~*|<>]", rest)

    assert skeleton(text) == skeleton("plain")


@given(ODD)
def test_any_text_is_safe_in_csv(text):
    [row] = rows_of(as_csv(table_of(text)))
    assert row["b"] == "-0.00001"
    assert next(iter(row.values())) in (text, f"'{text}")
    for cell in [*row, *row.values()]:
        assert not cell.startswith(("=", "+", "@", "-")) or float(cell) <= 0


def test_a_long_latex_table_runs_over_pages():
    latex = as_latex(Table("t", "T", ["a"], [[Cell(f"row {n}")] for n in range(100)])).decode()
    assert (r"\begin{longtable}" in latex, latex.count("row ")) == (True, 100)


def test_csv_has_numbers_unrounded_and_no_word_among_them():
    estimates = [{"value": 1 / 3, "low": 0.1, "high": 0.5}, {"value": None, "reason": "Why."}]
    rows = [[Cell("x"), estimate_cell(each)] for each in estimates]
    first, second = rows_of(as_csv(Table("t", "T", ["a", "a"], rows)))
    assert list(first.values()) == ["x", "0.333333333333", "0.1", "0.5", ""]
    assert list(second.values()) == ["x", "", "", "", "Why."]


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize("text", ["$\\x{^$", "<b>&\0\n漢"])
def test_any_text_stays_text_in_a_plot(text):
    for chart in charts(text):
        plot = Plot("p", text, chart)
        assert any(one_line(text) in each for each in texts_of(render(plot, "svg")))
        assert render(plot, "pdf").startswith(b"%PDF")


def test_plots_drawn_at_once_do_not_mix():
    def draw(job):
        return render(Plot("p", "", job[0]), "svg", dark=job[1])

    jobs = [(chart, dark) for chart in charts("a") for dark in (False, True)]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(draw, jobs)) == list(map(draw, jobs))


@pytest.mark.django_db
@pytest.mark.parametrize("simulated", [False, True])
def test_every_download_says_whether_raters_are_simulated(simulated):
    study = two_arms(is_demo=simulated, n_items=10, n_raters=3)
    Rater.objects.filter(name="plain-R0").update(simulated=simulated)
    reader = Reader(study, "paper").look()

    archive = zipfile.ZipFile(io.BytesIO(reader.file("all.zip")))
    names = archive.namelist()
    assert {"agreement.tex", "difference.md", "heat-map.pdf", "outcomes.csv"} <= set(names)
    for name in (name for name in names if not name.endswith(".pdf")):
        assert (b"simulated raters" in archive.read(name)) == simulated, name
    assert reader.download()["simulated"] == simulated


@pytest.mark.django_db
def test_the_command_prints_and_writes_what_the_page_shows(tmp_path):
    study = two_arms()
    reader = Reader(study, "compare").look(coefficient="gwet_ac1")
    words = ["report", study.slug, "--page", "compare", "--choose", "coefficient=gwet_ac1"]

    assert command(*words).stdout.startswith(reader.text(".lead"))
    printed = command(*words, "--json", "--output", tmp_path / "new").stdout
    assert json.loads(printed)["groups"] == reader.download()["groups"]
    files = list((tmp_path / "new").iterdir())
    assert {file.suffix for file in files} == {".md", ".tex", ".csv", ".svg", ".pdf"}
    for file in files:
        assert file.read_bytes() == reader.file(file.name)

    whole = json.loads(command("report", study.slug, "--set", "plain", "--json").stdout)
    assert [[s["name"] for s in whole[part]["sets"]] for part in ("agreement", "raters")] == [
        ["plain"]
    ] * 2
    assert "compare" not in whole


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--page", "rater"], "raters"),
        (["--outcome", "toxik"], "toxic"),
        (["--set", "plane"], "plain"),
        (["--outcome", "direction", "--set", "plain"], "“plain” is not a choice"),
        (["--choose", "outcom=toxic"], "no choice “outcom”"),
        (["--choose", "toxic"], "NAME=VALUE"),
    ],
)
def test_the_command_names_a_wrong_choice(tmp_path, words, message):
    done = command("report", two_arms().slug, *words, "--output", tmp_path / "new")
    assert (done.exit_code, done.stdout) == (1, "")
    assert message in done.stderr
    assert not (tmp_path / "new").exists()


@pytest.mark.django_db
def test_the_command_on_a_study_with_no_labels():
    assert "Nothing for a paper yet" in command("report", StudyFactory().slug).stdout


def test_a_plot_is_read_without_the_rest_of_its_document():
    plot = Plot("shares", "Shares", Shares(["a"], [("P001", [1.0])], False, [""]))
    text = Document([Text("Lead"), Table("rows", "Rows", ["A"], [[Cell("1")]]), plot]).as_json()
    assert plot_in(text, "shares") == plot
    assert plot_in(text, "rows") is plot_in("", "shares") is None
