"""Reading a request into the pydantic models that study files are read into."""

import json
from collections.abc import Iterable, Mapping
from typing import IO, Annotated, Any, NoReturn, TypeVar, get_args, get_origin

from django.conf import settings
from django.utils.datastructures import MultiValueDict
from pydantic import BaseModel, Field, ValidationError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from console.api.errors import FieldError, TooLarge
from criteria.spans import check_text
from tabular import limits
from tabular.cells import WrittenFloat
from tabular.errors import InputError, did_you_mean

M = TypeVar("M", bound=BaseModel)
Id = Annotated[int, Field(ge=1, le=2**53)]


class JsonParser(BaseParser):
    """Unlike DRF's, it has a limit, and refuses what no database can hold."""

    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: Any = None, parser_context: Any = None) -> Any:
        most = settings.API_JSON_BYTES
        if len(body := stream.read(most + 1)) > most:
            raise TooLarge(f"JSON may have {most >> 20} MiB. Send a larger table as a file.")
        return read_json(body)


class Negotiation(DefaultContentNegotiation):
    """The address says what comes back, so no Accept header is refused."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: Any = None
    ) -> tuple[BaseRenderer, str]:
        first = next(iter(renderers))
        return first, first.media_type


def read_json(text: str | bytes) -> Any:
    try:
        data = json.loads(text, parse_float=WrittenFloat, parse_constant=_refuse_constant)
    except RecursionError as error:
        raise InputError(f"The JSON is nested more than {limits.NESTING} deep.") from error
    except ValueError as error:
        raise InputError(f"This is not valid JSON: {error}.") from error
    check_texts(data)
    return data


def check_texts(value: Any, *keys: str | int) -> None:
    if len(keys) > limits.NESTING:
        raise InputError(f"The JSON is nested more than {limits.NESTING} deep.")
    if isinstance(value, str):
        try:
            check_text(value)
        except InputError as error:
            raise FieldError({_place(keys): str(error)}) from error
    elif isinstance(value, dict):
        check_texts("".join(value), *keys)
        for key, inner in value.items():
            check_texts(inner, *keys, key)
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            check_texts(inner, *keys, index)


def validated(model: type[M], data: Any) -> M:
    if isinstance(data, MultiValueDict):
        data = _from_form(model, data)
    if not isinstance(data, dict):
        raise InputError('Send a JSON object, such as {"name": "…"}.')
    try:
        return model.model_validate(data)
    except ValidationError as error:
        faults = error.errors(include_url=False, include_input=False)
    raise FieldError({_place(fault["loc"]): _explain(fault, model) for fault in faults})


def _from_form(model: type[BaseModel], form: "MultiValueDict[str, Any]") -> dict[str, Any]:
    """A query, or a form that carries a file. As OpenAPI has it, a list repeats its key, and an
    object is JSON."""
    check_texts(dict(form.lists()))
    data: dict[str, Any] = {}
    for name, values in form.lists():
        kind = model.model_fields[name].annotation if name in model.model_fields else None
        if get_origin(kind) is list:
            data[name] = [_typed(get_args(kind)[0], name, value) for value in values]
        elif len(values) > 1 and kind:
            raise FieldError({name: "Give it only once."})
        else:
            data[name] = _typed(kind, name, values[0])
    return data


def _typed(kind: Any, name: str, value: Any) -> Any:
    is_object = get_origin(kind) is dict or hasattr(kind, "model_fields")
    try:
        return read_json(value) if is_object and isinstance(value, str) else value
    except InputError as error:
        raise FieldError({name: str(error)}) from error


def _explain(fault: Mapping[str, Any], model: type[BaseModel]) -> str:
    if fault["type"] != "extra_forbidden":
        return str(fault["msg"]).removeprefix("Value error, ").removesuffix(".") + "."
    key, *inner = fault["loc"]
    return "Unknown key." if inner else f"Unknown key. {did_you_mean(key, model.model_fields)}"


def _place(keys: Iterable[str | int]) -> str:
    return "".join(f"[{k}]" if isinstance(k, int) else f".{k}" for k in keys).removeprefix(".")


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"send null in place of {name}")
