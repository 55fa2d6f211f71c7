import csv
import io
import json

import pytest

from tests.test_agreement.helpers import KRIPPENDORFF, KRIPPENDORFF_ROWS


@pytest.fixture
def report(run):
    return lambda *args, **kwargs: json.loads(run("agreement", *args, "--json", **kwargs).stdout)


def two_raters(cells):
    return [(index // 2, "AB"[index % 2], cell) for index, cell in enumerate(cells.split("|"))]


def printed_rows(result):
    return list(csv.reader(io.StringIO(result.stdout)))


def test_json(report):
    result = report([*KRIPPENDORFF_ROWS, (1, "A", 5)], "--level", "ordinal")
    assert [result[f"n_{key}"] for key in ("items", "raters", "labels", "repeats")] == [
        12,
        4,
        41,
        1,
    ]
    alpha, kappa = (result["coefficients"][key] for key in ("krippendorff_alpha", "cohen_kappa"))
    assert alpha["value"] == pytest.approx(0.8153875)
    assert alpha["low"] < alpha["value"] < alpha["high"]
    assert kappa["value"] is None
    assert "exactly two raters" in kappa["reason"]


def test_table(run):
    result = run("agreement", [*KRIPPENDORFF_ROWS, (1, "A", 5)])
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert "Categories (5): 1, 2, 3, 4, 5" in lines
    assert "Gwet's AC1 0.775 0.143 0.416 to 0.936" in lines
    assert "Cohen's κ undefined" in lines
    assert "Repeats set aside: 1." in result.stderr


def test_a_wide_file_gives_what_a_long_one_gives(report):
    wide = list(zip(*KRIPPENDORFF.values(), strict=True))
    assert report(wide, "--raters", "a, b,c,D", header="A,B,C,D") == report(KRIPPENDORFF_ROWS)


def test_each_group_is_measured_like_a_file_of_its_own(report):
    words = two_raters("yes|no|no|no|yes|yes")
    rows = [(*row, "score") for row in KRIPPENDORFF_ROWS] + [(*row, "rude") for row in words]
    result = report(rows, "--by", "question", header="item,rater,label,question")
    assert result == {"score": report(KRIPPENDORFF_ROWS), "rude": report(words)}


def test_clusters_widen_the_interval(report):
    rows = [(*row, row[0] // 3) for row in two_raters("|".join("001100" * 2 + "011001" * 2))]
    plain, clustered = (
        report(rows, "--item", "a", "--rater", "b", "--label", "c", *more, header="a,b,c,task")
        for more in ([], ["--cluster", "task"])
    )
    assert plain["coefficients"]["percent"]["se"] == pytest.approx((0.25 / 11) ** 0.5)
    assert clustered["coefficients"]["percent"]["se"] == pytest.approx((0.25 / 3) ** 0.5)


@pytest.mark.parametrize(
    ("typed", "clean", "options"),
    [
        ("1.0| 1 |+2|2,0|−1|-1.00", "1|1|2|2|-1|-1", "--level interval"),
        ("1.0|1.0|2.0|1.0|2|2", "1|1|2|1|2|2", ""),
        ("0,5|.5|10|9|1e1|10", "0.5|0.5|10|9|10|10", "--level ordinal"),
        ("Yes|yes|no|NO |yes|no", "yes|yes|no|no|yes|no", ""),
        ("très bon|tre\u0300s  bon|très bon|mal", "très bon|très bon|très bon|mal", ""),
        ("ｎｏ|no|no|yes", "no|no|no|yes", ""),
        ("1|NA|2|2|1|2|NaN|1", "1||2|2|1|2||1", ""),
        ("a|NA|b|b|A|b", "a||b|b|a|b", "--categories a,b"),
        ("a|Skip|b|b|a|b", "a||b|b|a|b", "--missing skip"),
    ],
)
def test_labels_as_people_type_them(report, typed, clean, options):
    expected = report(two_raters(clean), *options.split())
    assert report(two_raters(typed), *options.split()) == expected


def test_labels_that_only_look_like_slips(report):
    assert report(two_raters("A|A-|A+|B"))["categories"] == ["A", "A+", "A-", "B"]
    assert report(two_raters("none|mild"))["categories"] == ["mild", "none"]
    assert report(two_raters("NA|a, b"), "--categories", 'NA,"a, b"')["n_labels"] == 2


@pytest.mark.parametrize(
    "command",
    ["agreement", "aggregate", "compare --models A,B", "alt-test --model A --epsilon 0.1"],
)
@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (two_raters("low|high"), "--level ordinal", "row 3, the label “high” has no known order"),
        (two_raters("1|x"), "--level ratio", "row 3, the label “x” is not a number"),
        (two_raters("1|2|2|?"), "", "row 5, the label “?” is a word among numbers"),
        (two_raters("yes|NA"), "", "row 3, the label “NA” may be an answer or a missing one"),
        (two_raters("yes|yes|y|no"), "", "row 4, the label “y” may mean “yes”"),
        (two_raters("1|1,000"), "", "decimal or a thousands comma"),
        (two_raters("mild|mlid"), "--categories none,mild", "Did you mean “mild”?"),
        (two_raters("1|2"), "--categories 1,1.0,2", "lists one label twice"),
        (two_raters("1|2"), "--label lable", "Did you mean “label”?"),
        (two_raters("1|2"), "--label item", "three different columns"),
        (two_raters("1|2"), "--raters rater,Rater", "each rater's column once"),
        (two_raters("1|2"), "--raters rater --label label", "--raters for a wide file"),
        (two_raters("|"), "", "holds no labels"),
        ([(1, "A", 1), ("", "B", 1)], "", "row 3, a label has no item"),
        ([(1, "A", 1), ("NA", "B", 1)], "", "row 3, a label has no item, only “NA”"),
        ([(1, "NA", 1), (1, "#REF!", 1)], "", "row 3, a label has no rater, only “#REF!”"),
        (two_raters("yes|no|#VALUE!|no"), "", "row 4, the label “#VALUE!” is a spreadsheet's"),
        ([(1, "Ann", 1), (2, "ann", 1)], "", "row 3, the rater “ann” may be “Ann”"),
        ([(7, "A", 1), ("7.0", "B", 1)], "", "row 3, the item “7.0” may be “7”"),
        ([(7, "A", 1), ("７", "B", 1)], "", "row 3, the item “７” may be “7”"),
        (two_raters("other|other|other.|no"), "", "row 4, the label “other.” may mean “other”"),
        (two_raters("not sure|not sure|not-sure|no"), "", "“not-sure” may mean “not sure”"),
    ],
)
def test_a_mistake_is_one_line_with_its_cause(run, command, rows, options, message):
    name, *required = command.split()
    result = run(name, rows, *required, *options.split())
    assert (result.exit_code, result.stdout) == (1, "")
    [line] = result.stderr.splitlines()
    assert message in line


def test_aggregate_breaks_no_tie_and_keeps_ids(run):
    rows = [
        ("007", -1, "-1.0", 0, ""),
        ("7", 0, 0, 1, 1),
        ("NA", "", "", "", ""),
        ("x", 0, 0, 0, 1),
    ]
    result = run("aggregate", rows, "--method=majority", "--raters=A,B,C,D", header="id,A,B,C,D")
    assert printed_rows(result) == [
        ["item", "label", "status"],
        ["007", "-1", "majority"],
        ["7", "", "tied"],
        ["NA", "", "unlabelled"],
        ["x", "0", "majority"],
    ]


def test_aggregate_by_group_counts_a_repeat_once(run):
    rows = [(1, "A", "01", "x"), (1, "A", "02", "y"), (1, "A", "02", "y"), (1, "B", "01", "y")]
    result = run("aggregate", rows, "--by", "arm", header="item,rater,label,arm")
    assert printed_rows(result) == [
        ["item", "label", "status", "arm"],
        ["1", "01", "majority", "x"],
        ["1", "", "tied", "y"],
    ]


def test_aggregate_is_safe_for_spreadsheets_unless_exact(run):
    rows = [("=A1", "A", "yes")]
    assert printed_rows(run("aggregate", rows))[1][0] == "'=A1"
    assert printed_rows(run("aggregate", rows, "--exact"))[1][0] == "=A1"
