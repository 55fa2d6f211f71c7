"""Demographics, the key file and the log."""

from pathlib import Path
from tempfile import TemporaryDirectory

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from annotation.logbook import Action, record
from annotation.roles import Right
from console.access import actor, needs
from console.downloads import attached
from console.views.prolific.frame import listing_view, show
from recruitment import demographics, keyfile
from recruitment.models import Listing
from tabular.errors import InputError
from tabular.write import FORMATS, write_table


@require_safe
@listing_view
def records(request: HttpRequest, listing: Listing) -> HttpResponse:
    page = Paginator(listing.acts.order_by("-pk"), 50).get_page(request.GET.get("page"))
    described = listing.submissions.exclude(demographics={}).count()
    return show(request, listing, "records", page=page, described=described)


@require_POST
@listing_view
@needs(Right.OWN)
def import_export(request: HttpRequest, listing: Listing) -> HttpResponse:
    """The file is not kept."""
    if (file := request.FILES.get("file")) is None:
        raise InputError("Choose the file that you downloaded from Prolific.")
    with TemporaryDirectory() as folder:
        path = Path(folder, "export")
        path.write_bytes(file.read(demographics.MOST_BYTES + 1))
        imported = demographics.import_export(listing, request.user, path, file.name)
    messages.success(request, str(imported))
    return redirect("prolific-records", listing.study.slug)


@require_POST
@listing_view
@needs(Right.OWN)
def key_file(request: HttpRequest, listing: Listing) -> HttpResponse:
    pieces = write_table(keyfile.COLUMNS, keyfile.key_rows(listing, request.user), "csv")
    record(listing.study, actor(request), Action.EXPORT, keyfile.NAME)
    return attached(HttpResponse(pieces, FORMATS["csv"]), f"{listing.study.slug}-key.csv")


@require_POST
@listing_view
@needs(Right.OWN)
def find(request: HttpRequest, listing: Listing) -> HttpResponse:
    """By POST, which keeps the id out of addresses and logs."""
    found = keyfile.look_up(listing, request.user, request.POST.get("id", ""))
    return redirect("prolific-submission", listing.study.slug, found.pk)
