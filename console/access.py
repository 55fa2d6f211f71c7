"""Who may see what. Every page of a study goes through `study_view`."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, TypeVar

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import url_has_allowed_host_and_scheme

from accounts.models import User
from annotation.logbook import Actor, Via
from annotation.models import Study
from annotation.roles import RIGHTS, Right, Role
from annotation.rubrics import check_may_use_rubrics
from tabular.errors import InputError

View = TypeVar("View", bound=Callable[..., HttpResponseBase])


def researcher(request: HttpRequest) -> User:
    assert isinstance(request.user, User)  # LoginRequiredMiddleware has seen to it
    return request.user


def actor(request: HttpRequest) -> Actor:
    return Actor(researcher(request), Via.PAGE)


def needs(right: Right, *, post: Right | None = None) -> Callable[[View], View]:
    """Put below `study_view`, to name the right for every method, or another for all but GET."""

    def mark(view: View) -> View:
        view.__dict__["rights"] = (right, post or right)
        return view

    return mark


def study_for(user: User, slug: str, right: Right) -> Study:
    """With the user's `role`. Outsiders get a 404, and other roles a 403."""
    studies = Study.objects.of(user, Right.ENTER).with_role().select_related("dataset")
    study = get_object_or_404(studies, slug=slug)
    if right not in RIGHTS[study.role]:
        role = Role(study.role).label.lower()
        raise PermissionDenied(f"Your role in “{study}” ({role}) does not allow this.")
    return study


def study_view(
    view: Callable[Concatenate[HttpRequest, Study, ...], HttpResponseBase],
) -> Callable[..., HttpResponseBase]:
    """Turn the URL's slug into a study on which the user has the right: READ for GET and CHANGE
    for the rest, unless the view `needs` another.

    Templates find the user's rights as `request.may.change` and so on. An InputError from an
    action sends them back to where they were, with its message.
    """
    to_get, to_post = getattr(view, "rights", (Right.READ, Right.CHANGE))

    @wraps(view)
    def wrapper(request: HttpRequest, slug: str, **kwargs: Any) -> HttpResponseBase:
        needed = to_get if request.method in ("GET", "HEAD") else to_post
        study = study_for(researcher(request), slug, needed)
        request.__dict__["may"] = {right.value: right in RIGHTS[study.role] for right in Right}
        try:
            return view(request, study, **kwargs)
        except PermissionDenied:
            raise
        except InputError as error:
            messages.error(request, str(error))
            back = request.headers.get("Referer", "")
            if request.method == "POST" and url_has_allowed_host_and_scheme(
                back, request.get_host()
            ):
                return redirect(back)
            return redirect("study", study.slug)

    return wrapper


def rubrics_view(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """A rubric's file has its checks' answers, so it is not for those who only label."""

    @wraps(view)
    def wrapper(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        right = getattr(view, "rights", (Right.READ, Right.READ))[request.method == "POST"]
        check_may_use_rubrics(researcher(request), right)
        return view(request, **kwargs)

    return wrapper
