from django.conf import settings
from django.db import models
from django.utils import timezone

from annotation.models.studies import Study
from annotation.roles import Role


class Invitation(models.Model):
    """A link that gives one person a role. Accepting or cancelling it deletes the row."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=20, choices=Role)
    note = models.CharField(max_length=100, blank=True, help_text="Whom it is for")
    digest = models.CharField(max_length=64, unique=True, help_text="SHA-256 of the link's secret")
    invited_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+"
    )
    expires_at = models.DateTimeField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.get_role_display()} of {self.study}"


class Logbook(models.Model):
    """A study's log, which stays when the study is deleted."""

    study = models.OneToOneField(Study, models.SET_NULL, null=True, related_name="logbook")
    name = models.CharField(max_length=200, help_text="The study's, at the latest entry")
    keepers = models.ManyToManyField(
        settings.AUTH_USER_MODEL, related_name="+", help_text="Its owners, when it was deleted"
    )

    def __str__(self) -> str:
        return self.name

    @property
    def title(self) -> str:
        live = self.study and self.study.state != Study.State.DELETED
        return str(self.study) if live else f"{self.name} (deleted)"


class LogEntry(models.Model):
    class Action(models.TextChoices):
        EXPORT = "export", "exported"
        EXCLUDE = "exclude", "excluded"
        RESTORE = "restore", "restored"
        SEAL = "seal", "sealed"
        DELETE = "delete", "deleted"
        TEAM = "team", "changed the team"

    class Via(models.TextChoices):
        PAGE = "page", "page"
        API = "api", "API"
        COMMAND = "command", "command"

    logbook = models.ForeignKey(Logbook, models.CASCADE, related_name="entries")
    at = models.DateTimeField(default=timezone.now)
    who = models.CharField(max_length=150, blank=True, help_text="Empty for a command")
    via = models.CharField(max_length=20, choices=Via)
    action = models.CharField(max_length=20, choices=Action)
    what = models.TextField()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.who or self.via} {self.deed}"

    @property
    def deed(self) -> str:
        """An entry on the team brings its own verb."""
        verb = "" if self.action == self.Action.TEAM else f"{self.get_action_display()} "
        return verb + self.what
