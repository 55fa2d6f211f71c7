"""Who may see what. Every page of a study goes through `study_view`."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import url_has_allowed_host_and_scheme

from accounts.models import User
from annotation.models import Study
from tabular.errors import InputError


def researcher(request: HttpRequest) -> User:
    assert isinstance(request.user, User)  # LoginRequiredMiddleware has seen to it
    return request.user


def study_view(
    view: Callable[Concatenate[HttpRequest, Study, ...], HttpResponseBase],
) -> Callable[..., HttpResponseBase]:
    """Turn the URL's slug into a study that the researcher belongs to, or a 404.

    An InputError from an action sends them back to where they were, with its message.
    """

    @wraps(view)
    def wrapper(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
        studies = Study.objects.of(request.user).select_related("dataset")
        study = get_object_or_404(studies, slug=slug)
        try:
            return view(request, study, **kwargs)
        except InputError as error:
            messages.error(request, str(error))
            back = request.headers.get("Referer", "")
            if request.method == "POST" and url_has_allowed_host_and_scheme(
                back, request.get_host()
            ):
                return redirect(back)
            return redirect("study", study.slug)

    return wrapper
