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
            name="Report",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "key",
                    models.CharField(help_text="The page and its choices: Ask.key", max_length=32),
                ),
                ("document", models.TextField(blank=True, help_text="Document.as_json")),
                ("stamp", models.TextField(blank=True, help_text="The study's, for this document")),
                ("computed_at", models.DateTimeField(null=True)),
                ("tried_stamp", models.TextField(blank=True, help_text="At the latest attempt")),
                (
                    "rest_until",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="No job starts it sooner"
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reports",
                        to="annotation.study",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("study", "key"), name="one_report_an_ask")
                ],
            },
        ),
    ]
