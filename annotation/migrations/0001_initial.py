import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import annotation.models.items
import annotation.models.studies


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Arm",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                (
                    "next_task",
                    models.PositiveIntegerField(
                        default=0, help_text="The first task with no quota"
                    ),
                ),
                ("next_ticket", models.PositiveBigIntegerField(default=0)),
                ("changes", models.PositiveBigIntegerField(default=0)),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Dataset",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "spec",
                    models.JSONField(help_text="The study file's `items` and `imported_labels`"),
                ),
                (
                    "fields",
                    models.JSONField(
                        help_text="The names of the rubric fields that its items fill"
                    ),
                ),
                ("shared_fields", models.JSONField(help_text="Those that are equal within a task")),
                ("hidden_columns", models.JSONField(help_text="The file's other columns")),
                ("checksum", models.CharField(help_text="The file's SHA-256", max_length=64)),
                ("n_rows", models.PositiveIntegerField(help_text="In the file, before sampling")),
                ("n_items", models.PositiveIntegerField()),
                ("n_tasks", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "key",
                    models.CharField(
                        help_text="The researcher's id, unique in the file", max_length=200
                    ),
                ),
                (
                    "row",
                    models.PositiveIntegerField(
                        help_text="Its place among the file's rows, from 1"
                    ),
                ),
                (
                    "task",
                    models.PositiveIntegerField(
                        help_text="Its page's place in the seeded shuffle, from 0"
                    ),
                ),
                ("fields", models.JSONField(help_text="What raters see, shared fields included")),
                (
                    "hidden",
                    models.JSONField(help_text="The file's other columns, which raters never see"),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="annotation.dataset",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LabelSet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("people", "People"),
                            ("model", "Model"),
                            ("import", "Import"),
                            ("tie_break", "Tie Break"),
                            ("decision", "Decision"),
                            ("gold", "Gold"),
                        ],
                        max_length=20,
                    ),
                ),
                ("name", models.CharField(max_length=300)),
                (
                    "outcome",
                    models.CharField(
                        blank=True, help_text="Where it gives only one", max_length=200
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "arm",
                    models.ForeignKey(
                        help_text="The arm under whose rubric its labels were given",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="label_sets",
                        to="annotation.arm",
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        help_text="In place of a study, for a column of the items file",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="label_sets",
                        to="annotation.dataset",
                    ),
                ),
                (
                    "settles",
                    models.ForeignKey(
                        help_text="For tie-breaks and decisions, the set whose ties they settle",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="settlements",
                        to="annotation.labelset",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="ImportedSet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("file", models.CharField(max_length=255)),
                (
                    "fingerprint",
                    models.CharField(
                        help_text="Equal for the same labels in any file", max_length=64
                    ),
                ),
                ("n_raters", models.PositiveIntegerField()),
                ("n_items", models.PositiveIntegerField()),
                (
                    "n_labels",
                    models.PositiveIntegerField(help_text="Those with the status counted"),
                ),
                ("n_repeats", models.PositiveIntegerField()),
                (
                    "notes",
                    models.JSONField(
                        help_text="What in the file was left out, or not taken literally"
                    ),
                ),
                (
                    "label_set",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="origin",
                        to="annotation.labelset",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="arm",
            name="label_set",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="own_arm",
                to="annotation.labelset",
            ),
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "key",
                    models.CharField(
                        help_text="The secret in their cookie", max_length=64, unique=True
                    ),
                ),
                (
                    "briefed",
                    models.BooleanField(
                        default=False, help_text="Past guidelines and comprehension"
                    ),
                ),
                (
                    "failed_attempts",
                    models.PositiveSmallIntegerField(default=0, help_text="At comprehension"),
                ),
                (
                    "ending",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("completed", "Completed"),
                            ("nothing_left", "Nothing Left"),
                            ("study_closed", "Study Closed"),
                            ("failed_comprehension", "Failed Comprehension"),
                            ("failed_attention", "Failed Attention"),
                            ("withdrew", "Withdrew"),
                            ("left", "Left"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "withdrawn",
                    models.BooleanField(
                        default=False, help_text="Before their ending, or after it"
                    ),
                ),
                (
                    "plan",
                    models.JSONField(
                        help_text="What is still to be mixed in: see annotation.schedule"
                    ),
                ),
                (
                    "practice_pages",
                    models.PositiveIntegerField(help_text="These are their first steps"),
                ),
                ("tasks_wanted", models.PositiveIntegerField(null=True)),
                ("tasks_done", models.PositiveIntegerField(default=0)),
                (
                    "pages_wanted",
                    models.PositiveIntegerField(help_text="With checks and repeats, not practice"),
                ),
                ("pages_done", models.PositiveIntegerField(default=0)),
                (
                    "step",
                    models.PositiveIntegerField(default=0, help_text="Their latest assignment's"),
                ),
                (
                    "cursor",
                    models.PositiveBigIntegerField(default=0, help_text="See annotation.quotas"),
                ),
                ("joined_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "seen_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now, help_text="It stays once they have ended"
                    ),
                ),
                (
                    "exposure",
                    models.FloatField(
                        default=0, help_text="Seconds with texts: see annotation.resting"
                    ),
                ),
                ("exposure_at_rest", models.FloatField(default=0)),
                ("rest_until", models.DateTimeField(null=True)),
                (
                    "pace",
                    models.FloatField(
                        help_text="Their median seconds an item, once they end", null=True
                    ),
                ),
                ("feedback", models.TextField(blank=True)),
                (
                    "arm",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="participants",
                        to="annotation.arm",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "step",
                    models.PositiveIntegerField(
                        help_text="From 1: all that the browser knows it by"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("task", "Task"),
                            ("repeat", "Repeat"),
                            ("check", "Check"),
                            ("known", "Known"),
                            ("practice", "Practice"),
                        ],
                        max_length=20,
                    ),
                ),
                ("task", models.PositiveIntegerField(null=True)),
                (
                    "probe",
                    models.JSONField(
                        help_text="An item that is not the study's: see schedule", null=True
                    ),
                ),
                (
                    "passed",
                    models.BooleanField(
                        help_text="Whether the probe was answered as expected", null=True
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("lapsed", "Lapsed"),
                            ("done", "Done"),
                            ("surplus", "Surplus"),
                            ("skipped", "Skipped"),
                        ],
                        default="open",
                        max_length=20,
                    ),
                ),
                (
                    "revision",
                    models.PositiveIntegerField(default=0, help_text="How often it has been saved"),
                ),
                ("shown_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "expires_at",
                    models.DateTimeField(help_text="Set only while it holds a lease", null=True),
                ),
                ("seconds", models.FloatField(null=True)),
                (
                    "arm",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="annotation.arm",
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="annotation.participant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Quota",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("task", models.PositiveIntegerField()),
                ("target", models.PositiveIntegerField()),
                ("taken", models.PositiveIntegerField(default=0)),
                (
                    "ticket",
                    models.PositiveBigIntegerField(
                        help_text="Its place in line; null if full", null=True
                    ),
                ),
                (
                    "arm",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="quotas",
                        to="annotation.arm",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Rater",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(help_text="For people, a pseudonym", max_length=300)),
                ("simulated", models.BooleanField(default=False)),
                ("excluded", models.BooleanField(default=False)),
                ("exclusion_reason", models.TextField(blank=True)),
                (
                    "label_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="raters",
                        to="annotation.labelset",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="participant",
            name="rater",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="participant",
                to="annotation.rater",
            ),
        ),
        migrations.CreateModel(
            name="RubricVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("number", models.PositiveIntegerField()),
                ("source", models.TextField()),
                ("saved_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rubrics",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Label",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("counted", "Counted"),
                            ("surplus", "Surplus"),
                            ("repeat", "Repeat"),
                            ("superseded", "Superseded"),
                            ("skipped", "Skipped"),
                            ("refused", "Refused"),
                            ("unreadable", "Unreadable"),
                        ],
                        default="counted",
                        max_length=20,
                    ),
                ),
                (
                    "answers",
                    models.JSONField(default=dict, help_text="From criteria.clean_answers"),
                ),
                (
                    "values",
                    models.JSONField(default=dict, help_text="By outcome, from criteria.score"),
                ),
                (
                    "detail",
                    models.JSONField(
                        help_text="How it came about: votes, a model's evidence", null=True
                    ),
                ),
                (
                    "seconds",
                    models.FloatField(
                        help_text="Its page's time, shared among its items", null=True
                    ),
                ),
                (
                    "sequence",
                    models.PositiveIntegerField(default=0, help_text="Its page's step, for people"),
                ),
                ("revision", models.PositiveIntegerField(default=1)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="labels",
                        to="annotation.item",
                    ),
                ),
                (
                    "label_set",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="labels",
                        to="annotation.labelset",
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="labels",
                        to="annotation.rater",
                    ),
                ),
                (
                    "rubric",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="annotation.rubricversion",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="arm",
            name="rubric",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="arms",
                to="annotation.rubricversion",
            ),
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("slug", models.SlugField(allow_unicode=True, max_length=100, unique=True)),
                (
                    "token",
                    models.CharField(
                        default=annotation.models.studies.new_token, max_length=32, unique=True
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("open", "Open"),
                            ("paused", "Paused"),
                            ("closed", "Closed"),
                            ("deleted", "Deleted"),
                        ],
                        default="draft",
                        max_length=20,
                    ),
                ),
                (
                    "is_demo",
                    models.BooleanField(
                        default=False, help_text="Only a demo counts simulated raters"
                    ),
                ),
                (
                    "is_dry_run",
                    models.BooleanField(
                        default=False, help_text="A demo that is a copy of a study"
                    ),
                ),
                ("changes", models.PositiveBigIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("labels_per_item", models.PositiveIntegerField()),
                ("tasks_per_participant", models.PositiveIntegerField(null=True)),
                ("attention_checks", models.PositiveIntegerField()),
                ("repeats", models.PositiveIntegerField()),
                ("practice", models.PositiveIntegerField()),
                ("minutes_per_task", models.PositiveIntegerField()),
                ("recruitment", models.CharField(max_length=20)),
                ("content_warning", models.TextField(blank=True)),
                ("consent", models.TextField()),
                ("closing", models.TextField()),
                (
                    "quality",
                    models.JSONField(
                        default=dict, help_text="A studyfile.Quality, less its defaults"
                    ),
                ),
                (
                    "care",
                    models.JSONField(default=dict, help_text="A studyfile.Care, less its defaults"),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="studies",
                        to="annotation.dataset",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to="annotation.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="LabelUpload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=255)),
                ("file", models.FileField(upload_to=annotation.models.items.upload_path)),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="label_upload",
                        to="annotation.study",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="labelset",
            name="study",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotation.study",
            ),
        ),
        migrations.CreateModel(
            name="GoldSet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("source_name", models.CharField(max_length=300)),
                (
                    "scale",
                    models.JSONField(help_text="Its outcome as the rubric had it: see `outcome`"),
                ),
                (
                    "method",
                    models.CharField(
                        choices=[("majority", "Majority vote"), ("dawid-skene", "Dawid–Skene")],
                        max_length=20,
                    ),
                ),
                ("counts", models.JSONField(help_text="The number of items with each status")),
                ("simulated", models.BooleanField(help_text="Whether any vote was")),
                (
                    "checksum",
                    models.CharField(help_text="See annotation.sealing.checksum", max_length=64),
                ),
                ("datasheet", models.JSONField(help_text="From reports.datasheet_facts")),
                ("sealed_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "sealed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "label_set",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="gold_set",
                        to="annotation.labelset",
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
                        related_name="gold_sets",
                        to="annotation.study",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.AddField(
            model_name="arm",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="arms",
                to="annotation.study",
            ),
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("outcome", models.CharField(max_length=200)),
                (
                    "stamp",
                    models.CharField(help_text="The study's, for these figures", max_length=50),
                ),
                ("n_items", models.PositiveIntegerField(help_text="With a vote")),
                ("n_votes", models.PositiveBigIntegerField()),
                (
                    "n_short",
                    models.PositiveIntegerField(
                        help_text="Items with fewer labels than the target"
                    ),
                ),
                (
                    "ties",
                    models.JSONField(
                        help_text="Items by primary key, whatever researchers made of them"
                    ),
                ),
                (
                    "short_ties",
                    models.JSONField(help_text="Those of them with fewer labels than the target"),
                ),
                ("counted_at", models.DateTimeField()),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.labelset",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=255)),
                ("file", models.FileField(upload_to=annotation.models.items.upload_path)),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="upload",
                        to="annotation.study",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["dataset", "task", "id"], name="items_of_a_task"),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("expires_at__isnull", False)),
                fields=["arm", "expires_at"],
                name="leases",
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("state", "surplus")), fields=["arm", "task"], name="surplus"
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(
                fields=("participant", "step"), name="one_assignment_a_step"
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(
                fields=("participant", "task", "kind"), name="nobody_gets_a_task_twice"
            ),
        ),
        migrations.AddIndex(
            model_name="quota",
            index=models.Index(
                condition=models.Q(("ticket__isnull", False)),
                fields=["arm", "ticket"],
                name="open_quotas",
            ),
        ),
        migrations.AddConstraint(
            model_name="quota",
            constraint=models.UniqueConstraint(fields=("arm", "task"), name="one_quota_a_task"),
        ),
        migrations.AddConstraint(
            model_name="quota",
            constraint=models.CheckConstraint(
                condition=models.Q(("taken__lte", models.F("target"))), name="never_past_target"
            ),
        ),
        migrations.AddConstraint(
            model_name="rater",
            constraint=models.UniqueConstraint(
                fields=("label_set", "name"), name="one_rater_a_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="rubricversion",
            constraint=models.UniqueConstraint(
                fields=("owner", "name", "number"), name="one_rubric_version"
            ),
        ),
        migrations.AddIndex(
            model_name="label",
            index=models.Index(fields=["label_set", "item"], name="labels_of_a_set"),
        ),
        migrations.AddConstraint(
            model_name="label",
            constraint=models.UniqueConstraint(
                fields=("rater", "sequence", "item", "revision"), name="one_label_a_submission"
            ),
        ),
        migrations.AddConstraint(
            model_name="label",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "counted")),
                fields=("rater", "item"),
                name="one_counted_label",
            ),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("study", "user"), name="one_membership"),
        ),
        migrations.AddConstraint(
            model_name="labelset",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("study__isnull", True), ("dataset__isnull", True), _connector="XOR"
                ),
                name="label_set_has_one_home",
            ),
        ),
        migrations.AddConstraint(
            model_name="goldset",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="one_gold_number"),
        ),
        migrations.AddConstraint(
            model_name="arm",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="one_arm_a_name"),
        ),
        migrations.AddConstraint(
            model_name="tally",
            constraint=models.UniqueConstraint(fields=("source", "outcome"), name="one_tally"),
        ),
    ]
