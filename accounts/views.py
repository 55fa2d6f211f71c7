from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET

from accounts.models import User
from accounts.researchers import SignInTokens


@login_not_required
def sign_in(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        return redirect("/")
    return render(request, "accounts/sign_in.html")


@login_not_required
@require_GET
def sign_in_by_link(request: HttpRequest, pk: int, token: str) -> HttpResponse:
    user = User.objects.filter(pk=pk, is_active=True).first()
    if user and SignInTokens().check_token(user, token):
        login(request, user)
    elif request.user != user:
        return render(request, "accounts/sign_in.html", {"spent": True}, status=403)
    return redirect("/")
