"""The task page with no answer on it, which follows nearly every save.

Rendering its template is a quarter of that request, so it is rendered once for each layout.
"""

from functools import lru_cache
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.template.loader import render_to_string
from django.utils.html import escape

from annotation.stencil import Stencil, slot
from annotation.taskform import TaskForm, exact_html
from annotation.views.pages import links_for
from criteria import Rubric

NUMBERS = ("step", "revision", "done", "total")
Layout = tuple[tuple[str, ...], ...]  # for each entry, the fields that have a text


def blank_task_page(request: HttpRequest, token: str, form: TaskForm, **rest: Any) -> HttpResponse:
    # A token that has just passed the check is good for the next page too.
    csrf_token = request.POST.get("csrfmiddlewaretoken") or get_token(request)
    html: dict[str, str] = {"csrf_token": escape(csrf_token)}
    html |= {name: rest.pop(name) for name in NUMBERS}
    layout = tuple(tuple(name for name, text in entry.items() if text) for entry in form.entries)
    for index, names in enumerate(layout):
        html |= {_text(index, name): exact_html(form.entries[index][name]) for name in names}
    return HttpResponse(_stencil(token, form.rubric, layout, **rest).fill(html))


def _text(index: int, field: str) -> str:
    return f"{index}.{field}"


@lru_cache(maxsize=256)
def _stencil(token: str, rubric: Rubric, layout: Layout, **flags: bool) -> Stencil:
    entries = [{name: slot(_text(i, name)) for name in names} for i, names in enumerate(layout)]
    context: dict[str, Any] = {name: slot(name) for name in (*NUMBERS, "csrf_token")}
    context |= {"form": TaskForm(rubric, entries), "links": links_for(token), **flags}
    return Stencil(render_to_string("annotation/task.html", context))
