from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone


class User(AbstractUser):
    """A researcher, or a named annotator. People who come by a study's open link have none."""

    is_guest = models.BooleanField(
        default=False, help_text="Came by an invitation: see accounts.guests"
    )
    reset_mailed_at = models.DateTimeField(null=True, blank=True)


class ApiToken(models.Model):
    """It acts with its user's rights. Revoking it deletes the row."""

    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True, help_text="SHA-256 of the secret")
    created_at = models.DateTimeField(default=timezone.now)
    used_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["user", "name"], name="one_token_a_name")]

    def __str__(self) -> str:
        return self.name
