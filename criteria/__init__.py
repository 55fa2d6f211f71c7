"""The rubric format, its validation and scoring, and the built-in rubrics."""

from criteria.answers import AnswerError, Draft, clean_answers, draft, score
from criteria.checks import Check, instructed_check, passes
from criteria.derived import Derived
from criteria.files import builtin_names, parse_rubric, rubric_source
from criteria.markdown import render_markdown
from criteria.outcomes import Outcome
from criteria.problems import Problem, RubricError, YamlError
from criteria.questions import Checklist, Choice, Option, Question, Row, Scale, Spans, Text
from criteria.rubric import Example, Field, Rubric
from criteria.values import Level, Value

__all__ = [
    "AnswerError",
    "Check",
    "Checklist",
    "Choice",
    "Derived",
    "Draft",
    "Example",
    "Field",
    "Level",
    "Option",
    "Outcome",
    "Problem",
    "Question",
    "Row",
    "Rubric",
    "RubricError",
    "Scale",
    "Spans",
    "Text",
    "Value",
    "YamlError",
    "builtin_names",
    "clean_answers",
    "draft",
    "instructed_check",
    "parse_rubric",
    "passes",
    "render_markdown",
    "rubric_source",
    "score",
]
