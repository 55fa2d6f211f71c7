"""Amounts are in cents. Only `Submission` holds a participant's ids, so erasure takes them all."""

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotation.models import Participant, Study
from recruitment.codes import new_codes
from recruitment.money import CURRENCIES


class Webhook(models.Model):
    """A workspace whose changes of status Prolific sends to this server."""

    workspace = models.CharField(max_length=64, unique=True)
    secret = models.TextField()

    def __str__(self) -> str:
        return f"webhook of {self.workspace}"


class Listing(models.Model):
    """A study as Prolific knows it. Its row is the lock that orders decisions on pay."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="listing")
    codes = models.JSONField(default=new_codes)
    currency = models.CharField(max_length=3, default="USD")
    reward = models.PositiveIntegerField(null=True)
    minutes = models.PositiveIntegerField(null=True, help_text="As advertised")
    hourly_rate = models.PositiveIntegerField(null=True, help_text="Null: as Prolific recommends")
    equal_rates = models.BooleanField(default=True, help_text="Every arm gets the best arm's rate")

    remote_id = models.CharField(max_length=64, blank=True, help_text="Prolific's id of the study")
    workspace = models.CharField(max_length=64, blank=True)
    link = models.TextField(blank=True, help_text="As Prolific has it")
    status = models.CharField(max_length=30, blank=True)
    places = models.PositiveIntegerField(default=0)
    signed = models.BooleanField(default=False, help_text="Arrivals carry a prolific_token")
    form = models.JSONField(default=dict, help_text="What the draft was made from")
    strangers = models.PositiveIntegerField(default=0, help_text="Await review, and never joined")
    read_at = models.DateTimeField(null=True)
    due_at = models.DateTimeField(null=True, help_text="When to read Prolific's statuses next")
    trouble = models.TextField(blank=True, help_text="Why the last reading failed")
    may_be_behind = models.BooleanField(default=False, help_text="See recruitment.rewinding")

    class Meta:
        permissions = [("spend", "Can spend with the server's Prolific token")]

    def __str__(self) -> str:
        return f"{self.study} on Prolific"

    @staticmethod
    def of(study: Study) -> "Listing":
        listing = Listing.objects.get_or_create(study=study)[0]
        listing.study = study
        return listing

    @property
    def can_connect(self) -> bool:
        return bool(settings.PROLIFIC_TOKEN) and not self.study.is_demo

    @property
    def connected(self) -> bool:
        return bool(self.remote_id) and self.can_connect

    @property
    def is_draft(self) -> bool:
        return self.status in ("", "UNPUBLISHED")

    @property
    def target_rate(self) -> int:
        return self.hourly_rate or CURRENCIES[self.currency].recommended

    def lock(self) -> None:
        """Inside a transaction: lock it, and read it afresh."""
        study = self.study
        self.refresh_from_db(from_queryset=Listing.objects.select_for_update(no_key=True))
        self.study = study

    def update(self, **values: object) -> None:
        Listing.objects.filter(pk=self.pk).update(**values)
        vars(self).update(values)


class Submission(models.Model):
    """A participant as Prolific knows them."""

    class Status(models.TextChoices):
        RESERVED = "RESERVED"
        ACTIVE = "ACTIVE"
        AWAITING_REVIEW = "AWAITING REVIEW"
        APPROVED = "APPROVED"
        PARTIALLY_APPROVED = "PARTIALLY APPROVED"
        REJECTED = "REJECTED"
        RETURNED = "RETURNED"
        TIMED_OUT = "TIMED-OUT"
        SCREENED_OUT = "SCREENED OUT"

    class Proof(models.TextChoices):
        NONE = "none"  # they came while the study was not connected
        PENDING = "pending"  # they came while Prolific did not answer
        VERIFIED = "verified"
        REFUTED = "refuted"

    listing = models.ForeignKey(Listing, models.CASCADE, related_name="submissions")
    participant = models.OneToOneField(Participant, models.CASCADE, related_name="submission")
    person_id = models.CharField(max_length=64, help_text="PROLIFIC_PID")
    remote_id = models.CharField(max_length=64, db_index=True, help_text="SESSION_ID")
    proof = models.CharField(max_length=10, choices=Proof)
    status = models.CharField(max_length=30, blank=True, help_text="A Status, if one is known")
    status_at = models.DateTimeField(default=timezone.now, help_text="When it was asked for")
    entered_code = models.CharField(max_length=100, blank=True)
    seconds = models.FloatField(null=True, help_text="By Prolific's clock")
    return_requested = models.BooleanField(default=False)
    approver = models.CharField(max_length=150, blank=True, help_text="While an approval waits")
    demographics = models.JSONField(default=dict)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["listing", name], condition=~Q(proof="refuted"), name=f"one_{name}"
            )
            for name in ("person_id", "remote_id")
        ]

    def __str__(self) -> str:
        return str(self.participant)


class Payout(models.Model):
    """Bonuses that are paid together: by one call, or by one list pasted into Prolific."""

    class State(models.TextChoices):
        PREPARED = "prepared"
        UNKNOWN = "unknown"  # the call may have gone out, and no answer is recorded
        PAID = "paid"
        VOID = "void"  # certainly not paid

    listing = models.ForeignKey(Listing, models.CASCADE, related_name="payouts")
    state = models.CharField(max_length=10, choices=State, default=State.PREPARED)
    extra = models.BooleanField(default=False, help_text="On top of what is owed")
    by_api = models.BooleanField()
    remote_id = models.CharField(max_length=64, blank=True)
    people = models.PositiveIntegerField()
    amount = models.PositiveIntegerField()
    cost = models.PositiveIntegerField(null=True, help_text="With Prolific's fees and VAT")
    changed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["listing"], condition=Q(state="prepared"), name="one_prepared_payout"
            )
        ]

    def __str__(self) -> str:
        return f"payout {self.pk}"


class Bonus(models.Model):
    payout = models.ForeignKey(Payout, models.CASCADE, related_name="bonuses")
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="bonuses")
    amount = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["payout", "submission"], name="one_bonus")]

    def __str__(self) -> str:
        return f"bonus of {self.submission}"


class Act(models.Model):
    """A line of the log. It names participants by pseudonym alone."""

    listing = models.ForeignKey(Listing, models.CASCADE, related_name="acts")
    who = models.CharField(max_length=150)
    what = models.TextField()
    trouble = models.TextField(blank=True, help_text="Empty if it was done")
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.what
