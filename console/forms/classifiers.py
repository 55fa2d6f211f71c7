"""The choices for a training, and for a pretrained classifier as a rater."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from django import forms

from annotation.models import Study
from criteria import Outcome
from reports.sources import Kind, Source
from reports.wording import value_label
from training import allowed, classifiers, extra, texts
from training.distilling import starting
from training.distilling.plan import FEWEST_TEXTS, MOST_ITEMS, Plan
from training.heads import OTHERWISE, Head, guess
from training.models import TFIDF, TrainedModel
from training.recipe import RANGES

NOT_USED = "Not used"


def _ranged(name: str) -> forms.IntegerField:
    return forms.IntegerField(min_value=int(RANGES[name][0]), max_value=int(RANGES[name][1]))


def _named(names: Iterable[str]) -> list[tuple[str, str]]:
    return [(name, allowed.shown(name)) for name in names]


class ReadingForm(forms.Form):
    """What both forms ask: the outcome, the fields to read and a name."""

    outcome = forms.ChoiceField()
    read = forms.MultipleChoiceField(label="It reads", widget=forms.CheckboxSelectMultiple)
    name = forms.CharField(
        required=False, max_length=classifiers.MAX_NAME, help_text="What reports call it."
    )

    def __init__(self, data: Any, study: Study, outcomes: dict[str, Outcome]):
        super().__init__(data, label_suffix="")
        self.offer("outcome", [(name, each.label) for name, each in outcomes.items()])
        self.offer("read", [(name, name) for name in texts.dataset_of(study).fields])
        self.initial["read"] = texts.choose_fields(study)
        if len(texts.dataset_of(study).fields) == 1:
            del self.fields["read"]
        mains = (arm.rubric.parsed.main_outcome for arm in study.arms.select_related("rubric"))
        self.initial["outcome"] = next((name for name in mains if name in outcomes), None)

    def offer(self, name: str, choices: Any) -> None:
        self.fields[name].choices = choices  # type: ignore[attr-defined]


class TrainForm(ReadingForm):
    labels = forms.ChoiceField(label="Learn from", help_text="Several raters count by majority.")
    base_model = forms.ChoiceField(help_text="TF-IDF is always trained beside it.")
    keep = forms.IntegerField(
        label="Keep for people",
        min_value=0,
        help_text="So many items, the first that annotators get, stay out as well.",
    )
    evaluate_on = forms.ChoiceField(
        label="Also evaluate on",
        required=False,
        help_text="That study's texts stay out, and the model labels them.",
    )
    limit = forms.IntegerField(
        label="Most items to use", required=False, min_value=FEWEST_TEXTS, max_value=MOST_ITEMS
    )
    held_out = forms.FloatField(label="Held-out share", min_value=0.01, max_value=0.5)
    epochs = _ranged("epochs")
    batch_size = _ranged("batch_size")
    learning_rate = forms.FloatField()
    seed = _ranged("seed")

    def __init__(
        self, data: Any, study: Study, teachers: Sequence[Source], others: Sequence[Study]
    ):
        outcomes = {name: o for each in teachers for name, o in starting.learnable(each).items()}
        super().__init__(data, study, outcomes)
        # What is most often distilled comes first: an LLM's labels.
        ranked = sorted(
            teachers, key=lambda each: each.kind != Kind.MODEL or bool(each.label_set.outcome)
        )
        self.teachers = {each.key: each for each in ranked}
        self.others = {each.slug: each for each in others}
        self.offer("labels", [(key, each.name) for key, each in self.teachers.items()])
        self.offer("evaluate_on", [("", "No other study"), *((s.slug, s.name) for s in others)])
        encoders = _named(allowed.names("encoders")) if extra.installed() else []
        self.offer("base_model", [*encoders, (TFIDF, "TF-IDF alone (takes seconds)")])
        self.initial.update(asdict(Plan()))

    def save(self) -> TrainedModel:
        given = self.cleaned_data
        base_model = given["base_model"]
        return starting.create(
            self.teachers[given["labels"]],
            given["outcome"],
            base_model if base_model == TFIDF else allowed.for_researcher("encoders", base_model),
            Plan(**{name: given[name] for name in asdict(Plan())}),
            name=given["name"],
            fields=given.get("read", ()),
            evaluate_on=self.others.get(given["evaluate_on"]),
        )


class PretrainedForm(ReadingForm):
    model = forms.ChoiceField()

    def __init__(self, data: Any, study: Study):
        self.outcomes = {name: each for name, each in study.outcomes().items() if each.categories}
        super().__init__(data, study, self.outcomes)
        self.offer("model", _named(allowed.names("classifiers")))


class MappingForm(forms.Form):
    """A field for each of the model's labels, and for a multi-label model one for none of them."""

    def __init__(self, data: Any, head: Head, outcome: Outcome):
        super().__init__(data, label_suffix="")
        values = [(str(value), value_label(outcome, value)) for value in outcome.categories or ()]
        guessed = guess(head, outcome)
        self.labels = {f"label-{at}": label for at, label in enumerate(head.labels)}
        self.labels |= {"otherwise": OTHERWISE} if head.multi else {}
        for name, label in self.labels.items():
            optional = head.multi and label != OTHERWISE
            self.fields[name] = forms.ChoiceField(
                label="When none applies" if label == OTHERWISE else label,
                choices=[("", NOT_USED if optional else "Choose one"), *values],
                required=not optional,
                initial=guessed.get(label, None if optional else guessed.get(OTHERWISE)),
            )

    @property
    def written(self) -> dict[str, str]:
        return {self.labels[name]: value for name, value in self.cleaned_data.items() if value}
