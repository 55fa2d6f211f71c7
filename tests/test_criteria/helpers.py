from criteria import parse_rubric, rubric_source


def builtin(name):
    return parse_rubric(rubric_source(name))


def source(*questions, derived=(), more=""):
    """A rubric with one question or derived value a line; the first question is on line 3."""
    lines = ["name: test", "questions:", *(f"- {{{question}}}" for question in questions)]
    if derived:
        lines += ["derived:", *(f"- {{{value}}}" for value in derived)]
    return "\n".join([*lines, more])


def rubric(*questions, **rest):
    return parse_rubric(source(*questions, **rest))


CHOICE = "name: spam, type: choice, options: [no, yes]"
SCALE = "name: stars, type: scale"
CHECKLIST = (
    "name: signs, type: checklist, rows: [{name: a, points: 0.1}, {name: b, points: 0.2}, c]"
)
SPANS = "name: marks, type: spans"
TEXT = "name: note, type: text, max_length: 5"
