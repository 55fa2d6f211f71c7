import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("annotation", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Connection",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("operator", "Operator"),
                            ("environment", "Environment"),
                            ("command", "Command"),
                            ("removed", "Removed"),
                        ],
                        max_length=20,
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("base_url", models.CharField(max_length=500)),
                ("model", models.CharField(max_length=150)),
                (
                    "key_variable",
                    models.CharField(blank=True, help_text="Never the key itself", max_length=100),
                ),
                ("prices", models.JSONField(help_text="See llm_autolabel.money.Prices", null=True)),
                ("max_budget", models.FloatField(help_text="Dollars, for one run", null=True)),
                (
                    "concurrency",
                    models.PositiveIntegerField(help_text="The most calls in flight, for one run"),
                ),
                ("timeout", models.FloatField(help_text="Seconds")),
                (
                    "cap_parameter",
                    models.CharField(help_text="The name of the output limit", max_length=30),
                ),
                (
                    "prompt_cache",
                    models.BooleanField(help_text="It takes explicit cache breakpoints"),
                ),
                (
                    "batch_limit",
                    models.PositiveIntegerField(
                        help_text="Requests queued at once; 0: no Batch API"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("origin", "operator")),
                        fields=("name",),
                        name="one_connection_a_name",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=300)),
                ("options", models.JSONField(help_text="See llm_autolabel.options.Options")),
                (
                    "rubric_source",
                    models.TextField(help_text="A trial does not stop its rubric being edited"),
                ),
                (
                    "requests",
                    models.TextField(
                        help_text="JSON, whose key order counts: by step, less the item"
                    ),
                ),
                (
                    "fingerprint",
                    models.CharField(help_text="Of all that shapes its answers", max_length=64),
                ),
                ("last_item", models.PositiveBigIntegerField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("running", "Running"),
                            ("paused", "Paused"),
                            ("cancelled", "Cancelled"),
                            ("done", "Done"),
                        ],
                        default="paused",
                        max_length=20,
                    ),
                ),
                ("message", models.TextField(blank=True, help_text="Why it is paused")),
                (
                    "lanes",
                    models.JSONField(
                        default=list, help_text="For each job: its cursor, what it reserved"
                    ),
                ),
                ("total", models.PositiveBigIntegerField(help_text="Items times repeats")),
                ("labelled", models.PositiveBigIntegerField(default=0)),
                ("failed", models.PositiveBigIntegerField(default=0)),
                (
                    "tally",
                    models.JSONField(
                        default=dict, help_text="Calls, tokens, misquotes and own scores"
                    ),
                ),
                (
                    "spent",
                    models.FloatField(
                        default=0, help_text="Dollars, by the usage that replies reported"
                    ),
                ),
                (
                    "unconfirmed",
                    models.FloatField(
                        default=0, help_text="The most that other calls can have cost"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "arm",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="annotation.arm",
                    ),
                ),
                (
                    "connection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="runs",
                        to="llm_autolabel.connection",
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.dataset",
                    ),
                ),
                (
                    "label_set",
                    models.OneToOneField(
                        help_text="A trial has none",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="run",
                        to="annotation.labelset",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="runs",
                        to="annotation.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Batch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("file_id", models.CharField(blank=True, max_length=200)),
                ("remote_id", models.CharField(blank=True, max_length=200)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("check_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="batches",
                        to="llm_autolabel.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Call",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("repeat", models.PositiveSmallIntegerField(help_text="From 0")),
                ("step", models.CharField(max_length=80)),
                (
                    "key",
                    models.CharField(
                        db_index=True, help_text="Of all that shapes the answer", max_length=32
                    ),
                ),
                (
                    "prompt",
                    models.TextField(help_text="The request's last message; the run has the rest"),
                ),
                (
                    "reply",
                    models.TextField(
                        blank=True, help_text="The answer; for a failure, the whole reply"
                    ),
                ),
                (
                    "answered_by",
                    models.CharField(
                        blank=True, help_text="As the server names it", max_length=200
                    ),
                ),
                (
                    "cause",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("refused", "The model refused"),
                            ("filtered", "A content filter withheld the answer"),
                            ("cut_off", "The answer was cut off"),
                            ("invalid", "The answer broke the rubric"),
                            ("rejected", "The server rejected the request"),
                            ("no_reply", "The server failed or did not reply"),
                        ],
                        max_length=20,
                    ),
                ),
                ("message", models.TextField(blank=True)),
                ("cost", models.FloatField(default=0)),
                ("seconds", models.FloatField(default=0)),
                ("reused", models.BooleanField(default=False, help_text="It came from the cache")),
                (
                    "final",
                    models.BooleanField(
                        default=False, help_text="It ended its item, until a retry"
                    ),
                ),
                (
                    "misquoted",
                    models.BooleanField(default=False, help_text="On a final call, for its item"),
                ),
                (
                    "differs",
                    models.BooleanField(
                        default=False, help_text="Likewise: the model's own score does"
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        help_text="Set while it is awaited",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="calls",
                        to="llm_autolabel.batch",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.item",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="calls",
                        to="llm_autolabel.run",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["run", "item"], name="calls_of_an_item"),
                    models.Index(
                        condition=models.Q(("final", True)),
                        fields=["run", "cause", "item"],
                        name="final_calls",
                    ),
                ],
            },
        ),
    ]
