import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import recruitment.codes


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("annotation", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Webhook",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("workspace", models.CharField(max_length=64, unique=True)),
                ("secret", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Listing",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("codes", models.JSONField(default=recruitment.codes.new_codes)),
                ("currency", models.CharField(default="USD", max_length=3)),
                ("reward", models.PositiveIntegerField(null=True)),
                ("minutes", models.PositiveIntegerField(help_text="As advertised", null=True)),
                (
                    "hourly_rate",
                    models.PositiveIntegerField(
                        help_text="Null: as Prolific recommends", null=True
                    ),
                ),
                (
                    "equal_rates",
                    models.BooleanField(
                        default=True, help_text="Every arm gets the best arm's rate"
                    ),
                ),
                (
                    "remote_id",
                    models.CharField(
                        blank=True, help_text="Prolific's id of the study", max_length=64
                    ),
                ),
                ("workspace", models.CharField(blank=True, max_length=64)),
                ("link", models.TextField(blank=True, help_text="As Prolific has it")),
                ("status", models.CharField(blank=True, max_length=30)),
                ("places", models.PositiveIntegerField(default=0)),
                (
                    "signed",
                    models.BooleanField(default=False, help_text="Arrivals carry a prolific_token"),
                ),
                ("form", models.JSONField(default=dict, help_text="What the draft was made from")),
                (
                    "strangers",
                    models.PositiveIntegerField(
                        default=0, help_text="Await review, and never joined"
                    ),
                ),
                ("read_at", models.DateTimeField(null=True)),
                (
                    "due_at",
                    models.DateTimeField(
                        help_text="When to read Prolific's statuses next", null=True
                    ),
                ),
                ("trouble", models.TextField(blank=True, help_text="Why the last reading failed")),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="listing",
                        to="annotation.study",
                    ),
                ),
            ],
            options={
                "permissions": [("spend", "Can spend with the server's Prolific token")],
            },
        ),
        migrations.CreateModel(
            name="Act",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("who", models.CharField(max_length=150)),
                ("what", models.TextField()),
                ("trouble", models.TextField(blank=True, help_text="Empty if it was done")),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "listing",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="acts",
                        to="recruitment.listing",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Payout",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("prepared", "Prepared"),
                            ("unknown", "Unknown"),
                            ("paid", "Paid"),
                            ("void", "Void"),
                        ],
                        default="prepared",
                        max_length=10,
                    ),
                ),
                ("extra", models.BooleanField(default=False, help_text="On top of what is owed")),
                ("by_api", models.BooleanField()),
                ("remote_id", models.CharField(blank=True, max_length=64)),
                ("people", models.PositiveIntegerField()),
                ("amount", models.PositiveIntegerField()),
                (
                    "cost",
                    models.PositiveIntegerField(
                        help_text="With Prolific's fees and VAT", null=True
                    ),
                ),
                ("changed_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "listing",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="payouts",
                        to="recruitment.listing",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("person_id", models.CharField(help_text="PROLIFIC_PID", max_length=64)),
                (
                    "remote_id",
                    models.CharField(db_index=True, help_text="SESSION_ID", max_length=64),
                ),
                (
                    "proof",
                    models.CharField(
                        choices=[
                            ("none", "None"),
                            ("pending", "Pending"),
                            ("verified", "Verified"),
                            ("refuted", "Refuted"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        blank=True, help_text="A Status, if one is known", max_length=30
                    ),
                ),
                (
                    "status_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="When it was asked for"
                    ),
                ),
                ("entered_code", models.CharField(blank=True, max_length=100)),
                ("seconds", models.FloatField(help_text="By Prolific's clock", null=True)),
                ("return_requested", models.BooleanField(default=False)),
                (
                    "approver",
                    models.CharField(
                        blank=True, help_text="While an approval waits", max_length=150
                    ),
                ),
                ("demographics", models.JSONField(default=dict)),
                (
                    "listing",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="submissions",
                        to="recruitment.listing",
                    ),
                ),
                (
                    "participant",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="submission",
                        to="annotation.participant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Bonus",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("amount", models.PositiveIntegerField()),
                (
                    "payout",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="bonuses",
                        to="recruitment.payout",
                    ),
                ),
                (
                    "submission",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="bonuses",
                        to="recruitment.submission",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="payout",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "prepared")),
                fields=("listing",),
                name="one_prepared_payout",
            ),
        ),
        migrations.AddConstraint(
            model_name="submission",
            constraint=models.UniqueConstraint(
                condition=models.Q(("proof", "refuted"), _negated=True),
                fields=("listing", "person_id"),
                name="one_person_id",
            ),
        ),
        migrations.AddConstraint(
            model_name="submission",
            constraint=models.UniqueConstraint(
                condition=models.Q(("proof", "refuted"), _negated=True),
                fields=("listing", "remote_id"),
                name="one_remote_id",
            ),
        ),
        migrations.AddConstraint(
            model_name="bonus",
            constraint=models.UniqueConstraint(fields=("payout", "submission"), name="one_bonus"),
        ),
    ]
