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
            name="Scorer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("kind", models.CharField(help_text="The handler of its job", max_length=50)),
                ("origin", models.TextField(help_text="Where its scores come from, in words")),
                (
                    "categories",
                    models.JSONField(default=list, help_text="Scored besides the main score"),
                ),
                (
                    "state",
                    models.JSONField(
                        default=dict, help_text="Its handler's own. `delay` says why it waits"
                    ),
                ),
                (
                    "pending",
                    models.BinaryField(
                        help_text="An import's doubles by task, until stored", null=True
                    ),
                ),
                ("simulated", models.BooleanField(default=False)),
                (
                    "cursor",
                    models.PositiveIntegerField(
                        default=0, help_text="No task before it is waiting"
                    ),
                ),
                ("n_scored", models.PositiveIntegerField(default=0)),
                ("n_failed", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.dataset",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="scorers",
                        to="annotation.study",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Score",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("task", models.PositiveIntegerField()),
                (
                    "numbers",
                    models.BinaryField(
                        help_text="Doubles: the score, then each category's", null=True
                    ),
                ),
                ("failure", models.TextField(blank=True)),
                (
                    "scorer",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="scores",
                        to="reception.scorer",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Digest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("outcome", models.CharField(max_length=200)),
                ("stamp", models.CharField(max_length=100)),
                ("messages", models.BinaryField(help_text="Parquet")),
                ("replies", models.BinaryField(help_text="Parquet")),
                (
                    "notes",
                    models.JSONField(help_text="Columns of the items that could not be read"),
                ),
                (
                    "label_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.labelset",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.study",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("study", "label_set", "outcome"), name="one_digest"
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="scorer",
            constraint=models.UniqueConstraint(
                fields=("study", "dataset", "name"), name="one_scorer_a_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="score",
            constraint=models.UniqueConstraint(fields=("scorer", "task"), name="one_score"),
        ),
    ]
