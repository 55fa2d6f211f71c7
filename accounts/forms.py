from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.forms import AuthenticationForm, UserCreationForm

from accounts.models import User

FOR_RESETS = "Optional. It is used only to send you a link if you forget your password."


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": "That name and password don’t match. Both are case-sensitive."
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, label_suffix="", **kwargs)


class SignUpForm(UserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["username", "email"]
        help_texts = {
            "username": "Letters, digits and @ . + - _. The study’s researchers see it.",
            "email": FOR_RESETS,
        }

    def __init__(self, data: Any = None) -> None:
        super().__init__(data, label_suffix="")
        if not settings.RESET_BY_MAIL:
            del self.fields["email"]


class AddressForm(forms.Form):
    """Whoever sets the address can reset the password, so it takes the password."""

    email = forms.EmailField(label="Email address", help_text=FOR_RESETS, required=False)
    password = forms.CharField(label="Your password", strip=False, widget=forms.PasswordInput)

    def __init__(self, user: User, data: Any = None) -> None:
        super().__init__(data, initial={"email": user.email}, label_suffix="")
        self.user = user
        if not user.has_usable_password():
            del self.fields["password"]

    def clean_password(self) -> None:
        if not self.user.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError("That is not your password.")

    def save(self) -> None:
        self.user.email = self.cleaned_data["email"]
        self.user.save(update_fields=["email"])


class ResetForm(forms.Form):
    email = forms.EmailField(label="Your email address", label_suffix="")
