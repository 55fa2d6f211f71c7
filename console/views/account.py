"""One's own password, address and API tokens, and signing out."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.views import PasswordResetConfirmView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from accounts import tokens
from accounts.browsers import remember
from accounts.forms import AddressForm
from accounts.models import User
from accounts.views import BACKEND
from annotation import named
from annotation.views.pages import COOKIE, links_for
from console.access import researcher
from tabular.errors import InputError


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def account(request: HttpRequest) -> HttpResponse:
    user, action = researcher(request), request.POST.get("action", "")
    sent = {action: request.POST}
    password = (PasswordChangeForm if user.has_usable_password() else SetPasswordForm)(
        user, sent.get("password"), label_suffix=""
    )
    for field in password.fields.values():  # or a phone would scroll past a new token
        field.widget.attrs.pop("autofocus", None)
    address = AddressForm(user, sent.get("address"))
    context: dict[str, Any] = {"password": password, "address": settings.RESET_BY_MAIL and address}
    name = request.POST.get("name", "").replace("\0", "")
    try:
        if password.is_valid():
            update_session_auth_hash(request, password.save())
            named.unseat(named.participants_of(user))
            return _done(request, "Your password is set, and other browsers are signed out.")
        if address.is_valid():
            address.save()
            return _done(request, "Your address is saved.")
        if action == "revoke":
            tokens.revoke(user, name)
            return _done(request, f"The token “{name}” is revoked.")
        if action == "token":
            context["secret"] = tokens.issue(user, name)
    except InputError as error:
        messages.error(request, str(error))
    return render(request, "console/team/account.html", context)


class ChoosePassword(PasswordResetConfirmView):
    template_name = "accounts/choose_password.html"
    post_reset_login, post_reset_login_backend = True, BACKEND
    success_url = "/"

    def get_user(self, uidb64: str) -> User | None:
        user = super().get_user(uidb64)
        return user if isinstance(user, User) and user.is_active else None

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"label_suffix": ""}

    def form_valid(self, form: Any) -> HttpResponse:
        named.unseat(named.participants_of(form.user))
        messages.success(self.request, "Your new password is set.")
        return remember(super().form_valid(form), form.user.username)


@login_not_required
@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    """Or the next person at this browser could go on labelling in their name."""
    response = redirect("sign-in")
    if isinstance(request.user, User):
        for token in named.participants_of(request.user).values_list("arm__study__token"):
            # One response holds one cookie of a name, unless each is filed under a key of its own.
            response.delete_cookie(COOKIE, links_for(*token).entry)
            response.cookies[token[0]] = response.cookies.pop(COOKIE)
    logout(request)
    return response


def _done(request: HttpRequest, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect("account")
