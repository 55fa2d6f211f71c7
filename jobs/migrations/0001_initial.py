import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(help_text="The name of its handler", max_length=50)),
                (
                    "subject",
                    models.CharField(help_text="What it works on, such as study:3", max_length=100),
                ),
                ("params", models.JSONField(default=dict)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=20,
                    ),
                ),
                ("done", models.PositiveBigIntegerField(default=0)),
                ("total", models.PositiveBigIntegerField(default=0)),
                ("message", models.TextField(blank=True, help_text="Why it failed")),
                (
                    "lease",
                    models.CharField(
                        blank=True, help_text="Empty between two steps", max_length=32
                    ),
                ),
                (
                    "alive_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="Last heartbeat or message"
                    ),
                ),
                (
                    "deaths",
                    models.PositiveSmallIntegerField(
                        default=0, help_text="Workers lost on this step"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["subject", "kind"], name="jobs_job_subject_a87563_idx"),
                    models.Index(fields=["state"], name="jobs_job_state_7f24c5_idx"),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("state__in", ["queued", "running"])),
                        fields=("kind", "subject"),
                        name="one_active_job",
                    )
                ],
            },
        ),
    ]
