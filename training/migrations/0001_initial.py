import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import annotation.models.studies


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("annotation", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Split",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "fingerprint",
                    models.CharField(help_text="Of its labels' name and both sides", max_length=32),
                ),
                (
                    "labels",
                    models.CharField(
                        help_text="The name of the set that gave PONOS", max_length=400
                    ),
                ),
                ("outcome", models.CharField(max_length=200)),
                ("seed", models.PositiveBigIntegerField()),
                ("simulated", models.BooleanField()),
                (
                    "training",
                    models.JSONField(help_text="A task, its post and its PONOS, for each message"),
                ),
                ("held_out", models.JSONField(help_text="Likewise")),
                (
                    "counts",
                    models.JSONField(
                        help_text="Of each side's messages and posts, and of those left out"
                    ),
                ),
                ("mean", models.FloatField(help_text="Of the training side's PONOS")),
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
                        related_name="splits",
                        to="annotation.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Estimator",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "folder_name",
                    models.CharField(
                        default=annotation.models.studies.new_token, max_length=32, unique=True
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "method",
                    models.CharField(
                        choices=[
                            ("tfidf", "TF-IDF with ridge"),
                            ("sbert", "Sentence-BERT"),
                            ("llm", "Replies by an LLM"),
                            ("lora", "Replies by a tuned generator"),
                        ],
                        max_length=20,
                    ),
                ),
                ("plan", models.JSONField(help_text="See training.estimators.plans.Plan")),
                (
                    "stage",
                    models.CharField(
                        blank=True, help_text="What its job is counting", max_length=50
                    ),
                ),
                ("trained", models.BooleanField(default=False)),
                (
                    "ready",
                    models.BooleanField(
                        default=False, help_text="It has met every held-out message"
                    ),
                ),
                (
                    "facts",
                    models.JSONField(
                        default=dict, help_text="What its training found, such as losses"
                    ),
                ),
                (
                    "spent",
                    models.FloatField(
                        default=0, help_text="Dollars, with the most that unsure calls cost"
                    ),
                ),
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
                    "instrument",
                    models.ForeignKey(
                        help_text="Labels its replies",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotation.labelset",
                    ),
                ),
                (
                    "labels",
                    models.ForeignKey(
                        help_text="They give PONOS",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotation.labelset",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="estimators",
                        to="annotation.study",
                    ),
                ),
                (
                    "split",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="estimators",
                        to="training.split",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="TrainedModel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "folder_name",
                    models.CharField(
                        default=annotation.models.studies.new_token, max_length=32, unique=True
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "base_model",
                    models.CharField(help_text="A name, a folder or “tfidf”", max_length=500),
                ),
                ("source_name", models.CharField(max_length=300)),
                ("outcome", models.CharField(max_length=200)),
                ("fields", models.JSONField(help_text="The items' fields that it reads")),
                ("plan", models.JSONField(help_text="A training.distilling.plan.Plan")),
                (
                    "simulated",
                    models.BooleanField(default=False, help_text="Whether any of its labels was"),
                ),
                (
                    "results",
                    models.JSONField(help_text="See training.distilling.running", null=True),
                ),
                (
                    "seen",
                    models.BinaryField(
                        default=bytes, help_text="The fingerprints of its training texts"
                    ),
                ),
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
                    "evaluate_on",
                    models.ForeignKey(
                        help_text="Its texts are kept out",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotation.study",
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotation.labelset",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="trained_models",
                        to="annotation.study",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Classifier",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "pretrained",
                    models.CharField(blank=True, help_text="A name or a folder", max_length=500),
                ),
                ("outcome", models.CharField(max_length=200)),
                ("fields", models.JSONField(help_text="The items' fields that it reads")),
                (
                    "mapping",
                    models.JSONField(default=dict, help_text="A pretrained one's: a heads.Mapping"),
                ),
                ("n_labelled", models.PositiveIntegerField(default=0)),
                (
                    "n_seen",
                    models.PositiveIntegerField(
                        default=0, help_text="Left out: it was trained on them"
                    ),
                ),
                (
                    "n_empty",
                    models.PositiveIntegerField(default=0, help_text="Left out: they have no text"),
                ),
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
                    "label_set",
                    models.OneToOneField(
                        help_text="Once it labels",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="classifier",
                        to="annotation.labelset",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="classifiers",
                        to="annotation.study",
                    ),
                ),
                (
                    "trained",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="classifiers",
                        to="training.trainedmodel",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Estimate",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("task", models.PositiveIntegerField(help_text="Of a held-out message", null=True)),
                (
                    "question",
                    models.CharField(
                        blank=True, help_text="Groups a typed one's rows", max_length=32
                    ),
                ),
                (
                    "fields",
                    models.JSONField(help_text="A typed message, with its context", null=True),
                ),
                (
                    "replies",
                    models.JSONField(
                        help_text="Generated: each `text` and its `sentiment`", null=True
                    ),
                ),
                ("value", models.FloatField(null=True)),
                ("failure", models.TextField(blank=True, help_text="Why it has no value")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "estimator",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="estimates",
                        to="training.estimator",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("estimator", "task"), name="one_estimate")
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="split",
            constraint=models.UniqueConstraint(
                fields=("study", "dataset", "fingerprint"), name="one_split"
            ),
        ),
        migrations.AddConstraint(
            model_name="estimator",
            constraint=models.UniqueConstraint(
                fields=("study", "dataset", "name"), name="one_estimator_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="trainedmodel",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="one_model_a_name"),
        ),
    ]
