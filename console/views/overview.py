from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation.models import Study
from console.access import study_view


def studies(request: HttpRequest) -> HttpResponse:
    return render(request, "console/base.html")


@study_view
def overview(request: HttpRequest, study: Study) -> HttpResponse:
    return render(request, "console/study_base.html", {"study": study})
