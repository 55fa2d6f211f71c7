from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods

from accounts.browsers import remember
from accounts.forms import ResetForm, SignInForm
from accounts.models import User
from accounts.passwords import mail_reset_links
from accounts.researchers import SignInTokens

BACKEND = "django.contrib.auth.backends.ModelBackend"


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm
    redirect_authenticated_user = True

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        return remember(super().form_valid(form), form.get_user().get_username())

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        if not getattr(self.request, "axes_locked_out", False):
            return super().form_invalid(form)
        seconds = int(settings.AXES_COOLOFF_TIME.total_seconds())
        context = self.get_context_data(form=SignInForm(), locked_for=seconds // 60)
        return self.render_to_response(context, status=429, headers={"Retry-After": seconds})


@login_not_required
@require_GET
def sign_in_by_link(request: HttpRequest, pk: int, token: str) -> HttpResponse:
    user = User.objects.filter(pk=pk, is_active=True).first()
    if user and SignInTokens().check_token(user, token):
        login(request, user, BACKEND)
        return remember(redirect("/"), user.username)
    if request.user != user:
        context = {"spent": True, "form": SignInForm()}
        return render(request, "accounts/sign_in.html", context, status=403)
    return redirect("/")


@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
def ask_for_reset(request: HttpRequest) -> HttpResponse:
    form = ResetForm(request.POST or None) if settings.RESET_BY_MAIL else None
    if form and form.is_valid():
        mail_reset_links(form.cleaned_data["email"])
    return render(request, "accounts/reset.html", {"form": form})
