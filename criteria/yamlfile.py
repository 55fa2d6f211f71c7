"""A YAML file to a pydantic model, with each mistake's place and a "did you mean"."""

from collections.abc import Iterator
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from criteria.problems import Keys, Mistake, Problem, YamlError, quoted
from criteria.yamltree import Tree
from tabular.errors import did_you_mean

__all__ = ["Mistake", "Problem", "YamlError", "load"]

M = TypeVar("M", bound=BaseModel)

MAX_PROBLEMS = 100
EXPECTED = {
    "string": "text (put it in quotes)",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "list": "a list, such as [a, b]",
    "tuple": "a list, such as [a, b]",
    "dict": "keys with values, such as “name: example”",
    "model": "keys with values, such as “name: example”",
}


def load(source: str, model: type[M]) -> M:
    """Reads `source` as a `model`, or raises `YamlError`. Validators may raise `Mistake`."""
    tree = Tree(source)
    try:
        return model.model_validate(tree.data)
    except ValidationError as error:
        details = error.errors(include_url=False)[:MAX_PROBLEMS]
    # A misspelt key also leaves one missing, and a list of bad entries counts as too short.
    parents = {detail["loc"][:n] for detail in details for n in range(len(detail["loc"]))}
    misspelt = {detail["loc"][:-1] for detail in details if detail["type"] == "extra_forbidden"}
    raise YamlError(
        tree.problem(*_explain(detail, model))
        for detail in details
        if not (detail["type"] == "missing" and detail["loc"][:-1] in misspelt)
        if not (detail["type"] == "too_short" and detail["loc"] in parents)
    )


def _explain(detail: ErrorDetails, model: type[BaseModel]) -> tuple[Keys, str]:
    keys, kind, context = detail["loc"], detail["type"], detail.get("ctx", {})
    match kind:
        case "value_error":
            return (*keys, *getattr(context["error"], "keys", ())), str(context["error"])
        case "extra_forbidden" | "invalid_key":
            hint = did_you_mean(str(keys[-1]), _known_keys(model, keys[:-1]))
            return keys, f"Unknown key {quoted(keys[-1])}. {hint}"
        case "missing":
            return keys, f"The key “{keys[-1]}” is missing."
        case "union_tag_not_found":
            return keys, f"The key “{_choices(context['discriminator'])[0]}” is missing."
        case "union_tag_invalid":
            key = _choices(context["discriminator"])[0]
            hint = did_you_mean(context["tag"], _choices(context["expected_tags"]))
            return (*keys, key), f"Unknown {key} {quoted(context['tag'])}. {hint}"
        case "literal_error" | "enum" if choices := _choices(context["expected"]):
            hint = did_you_mean(str(detail["input"]), choices)
            return keys, f"{quoted(detail['input'])} is not possible here. {hint}"
        case "too_short":
            return keys, f"Give at least {context['min_length']}."
        case "too_long":
            return keys, f"Give at most {context['max_length']:,}."
    if detail["input"] is None and kind.endswith("_type"):
        return keys, "Nothing follows this. Give it a value, or remove it."
    if kind.endswith(("_type", "_parsing", "_from_float")) and kind.split("_")[0] in EXPECTED:
        return keys, f"Expected {EXPECTED[kind.split('_')[0]]}."
    return keys, detail["msg"].replace("Input should", "This should") + "."


def _choices(listed: str) -> list[str]:
    """The words in pydantic's `'a', 'b' or 'c'`."""
    return listed.split("'")[1::2]


def _known_keys(model: type[BaseModel], keys: Keys) -> list[str]:
    """The keys of the model that `keys` lead to. A union's tag is its member's class name."""
    models = [model]
    for key in keys:
        named = [m for m in models if m.__name__.casefold() == str(key).casefold()]
        inner = [
            found
            for outer in models
            if (field := outer.model_fields.get(str(key)))
            for found in _models_in(field.annotation)
        ]
        models = inner or named or models
    return [field.alias or name for m in models for name, field in m.model_fields.items()]


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
