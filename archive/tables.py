"""What of a study travels in an archive, and what stays behind and why.

Every model and field is named here, or a test fails. The names of tables and columns are part of
the format. A table comes after those that it needs.
"""

from collections.abc import Callable

from django.db.models import Q

from accounts.models import User
from annotation import models as study_
from annotation.models import Study
from archive.format import Table
from llm_autolabel import models as llm
from reception import models as reception
from recruitment import models as prolific
from training import models as training

SECRET = "It is a secret. The import makes a new one."
OF_THE_SERVER = "It belongs to the installation, not to a study."
RECOMPUTED = "It is computed again when it is needed."
NEW_FOLDER = "An archive must not name a place on the disk. The import makes a new folder."
WAITING = "A file that waits to be matched is not part of the study yet."


def _own(study: Study) -> Q:
    return Q(study=study)


def _on_its_items(study: Study) -> Q:
    """Those of another dataset are being removed."""
    return Q(study=study, dataset=study.dataset_id or 0)


def _under(parent: Table, column: str) -> Callable[[Study], Q]:
    return lambda study: Q(**{f"{column}__in": parent.rows(study).values("pk")})


def _named_in_others(study: Study, model: type) -> Q:
    named = Q()
    for table in TABLES:
        for column, target in table.references():
            if target is model:
                named |= Q(pk__in=table.rows(study).values(column))
    return named


PEOPLE = Table(
    "people",
    User,
    lambda study: _named_in_others(study, User),
    "username is_guest",
    dict.fromkeys(
        "password last_login email first_name last_name date_joined is_active is_staff"  # noqa: SIM905
        " is_superuser groups user_permissions reset_mailed_at".split(),
        "An account and its rights belong to the installation.",
    ),
)
RUBRICS = Table(
    "rubrics",
    study_.RubricVersion,
    lambda study: _named_in_others(study, study_.RubricVersion),
    "owner name number source saved_at",
)
DATASET = Table(
    "dataset",
    study_.Dataset,
    lambda study: Q(pk=study.dataset_id or 0),
    "spec fields shared_fields hidden_columns checksum n_rows n_items n_tasks created_at",
)
STUDY = Table(
    "study",
    Study,
    lambda study: Q(pk=study.pk),
    "name slug state dataset is_demo is_dry_run changes created_at labels_per_item"
    " tasks_per_participant attention_checks repeats practice minutes_per_task recruitment"
    " content_warning consent closing quality care",
    {"token": SECRET},
)
TEAM = Table("team", study_.Membership, _own, "study user role")
ITEMS = Table(
    "items", study_.Item, _under(DATASET, "dataset"), "dataset key row task fields hidden"
)
LABEL_SETS = Table(
    "label_sets",
    study_.LabelSet,
    lambda study: Q(pk__in=study.label_sets()),
    "kind name study dataset arm outcome settles created_at",
)
ARMS = Table("arms", study_.Arm, _own, "study name rubric label_set next_task next_ticket changes")
RATERS = Table(
    "raters",
    study_.Rater,
    _under(LABEL_SETS, "label_set"),
    "label_set name user simulated excluded exclusion_reason",
)
PARTICIPANTS = Table(
    "participants",
    study_.Participant,
    _under(ARMS, "arm"),
    "arm rater briefed failed_attempts ending withdrawn plan practice_pages tasks_wanted"
    " tasks_done pages_wanted pages_done step cursor joined_at seen_at exposure exposure_at_rest"
    " rest_until pace feedback key",
    digests=("key",),
)
RUNS = Table(
    "runs",
    llm.Run,
    _on_its_items,
    "study arm dataset connection label_set name options rubric_source requests fingerprint"
    " last_item state message total labelled failed tally spent unconfirmed lanes created_at",
    {"imported": "The import sets it."},
    ids={"last_item": study_.Item},
)
CONNECTIONS = Table(
    "connections",
    llm.Connection,
    lambda study: _named_in_others(study, llm.Connection),
    "name base_url model prices max_budget concurrency timeout cap_parameter prompt_cache"
    " batch_limit",
    dict.fromkeys(("origin", "key_variable"), "An archive must not choose where a key is sent."),
)
SCORERS = Table(
    "scorers",
    reception.Scorer,
    _on_its_items,
    "study dataset name kind origin categories state pending simulated cursor n_scored n_failed"
    " created_at",
)
LISTING = Table(
    "prolific_listing",
    prolific.Listing,
    _own,
    "study codes currency reward minutes hourly_rate equal_rates remote_id workspace status"
    " places form strangers read_at trouble",
    dict.fromkeys(("link", "signed"), "The link holds the study's token. Polling reads them again.")
    | {"due_at": "The import decides whether to poll.", "may_be_behind": "The import sets it."},
)
SUBMISSIONS = Table(
    "prolific_submissions",
    prolific.Submission,
    _under(LISTING, "listing"),
    "listing participant person_id remote_id proof status status_at entered_code seconds"
    " return_requested demographics",
    {"approver": "An approval that has not gone out must be given again."},
)
PAYOUTS = Table(
    "prolific_payouts",
    prolific.Payout,
    _under(LISTING, "listing"),
    "listing state extra by_api remote_id people amount cost changed_at",
)
TRAINED = Table(
    "trained_models",
    training.TrainedModel,
    _on_its_items,
    "study dataset name base_model source source_name outcome fields plan evaluate_on simulated"
    " results seen created_at",
    {"folder_name": NEW_FOLDER},
)
ESTIMATORS = Table(
    "estimators",
    training.Estimator,
    _on_its_items,
    "study dataset name method plan labels instrument split stage trained ready facts spent"
    " created_at",
    {"folder_name": NEW_FOLDER},
)

TABLES = [
    PEOPLE,
    RUBRICS,
    DATASET,
    STUDY,
    TEAM,
    ITEMS,
    LABEL_SETS,
    ARMS,
    RATERS,
    Table(
        "labels",
        study_.Label,
        _under(LABEL_SETS, "label_set"),
        "label_set rater item rubric status answers values detail seconds sequence revision"
        " created_at",
    ),
    Table(
        "imported_sets",
        study_.ImportedSet,
        _under(LABEL_SETS, "label_set"),
        "label_set file fingerprint n_raters n_items n_labels n_repeats notes",
    ),
    Table(
        "gold_sets",
        study_.GoldSet,
        _own,
        "study number label_set source source_name scale method counts simulated checksum"
        " datasheet sealed_by sealed_at",
    ),
    PARTICIPANTS,
    Table(
        "assignments",
        study_.Assignment,
        _under(PARTICIPANTS, "participant"),
        "participant arm step kind task probe passed state revision shown_at expires_at seconds",
    ),
    Table("quotas", study_.Quota, _under(ARMS, "arm"), "arm task target taken ticket"),
    CONNECTIONS,
    RUNS,
    Table(
        "calls",
        llm.Call,
        _under(RUNS, "run"),
        "run item repeat step key prompt reply answered_by cause message cost seconds reused"
        " final misquoted differs",
        {"batch": "No archive is made while a batch is out."},
    ),
    SCORERS,
    Table("scores", reception.Score, _under(SCORERS, "scorer"), "scorer task numbers failure"),
    TRAINED,
    Table(
        "classifiers",
        training.Classifier,
        _on_its_items,
        "study dataset name trained pretrained outcome fields mapping label_set n_labelled n_seen"
        " n_empty created_at",
    ),
    Table(
        "splits",
        training.Split,
        _on_its_items,
        "study dataset fingerprint labels outcome seed simulated training held_out counts mean"
        " created_at",
    ),
    ESTIMATORS,
    Table(
        "estimates",
        training.Estimate,
        _under(ESTIMATORS, "estimator"),
        "estimator task question fields replies value failure created_at",
    ),
    LISTING,
    SUBMISSIONS,
    PAYOUTS,
    Table(
        "prolific_bonuses", prolific.Bonus, _under(PAYOUTS, "payout"), "payout submission amount"
    ),
    Table("prolific_log", prolific.Act, _under(LISTING, "listing"), "listing who what trouble at"),
]
# The tables whose rows other rows point to.
TARGETS = {target for table in TABLES for _, target in table.references()}

# Models, or whole apps.
LEFT_OUT = {
    **dict.fromkeys(("annotation.Tally", "reports.Report", "reception.Digest"), RECOMPUTED),
    **dict.fromkeys(("annotation.Upload", "annotation.LabelUpload"), WAITING),
    **dict.fromkeys(
        ("accounts.ApiToken", "annotation.Invitation", "recruitment.Webhook", "sessions.Session"),
        "It holds a secret, or lets someone in.",
    ),
    **dict.fromkeys(
        ("annotation.Logbook", "annotation.LogEntry"),
        "An installation's log vouches only for what happened there.",
    ),
    **dict.fromkeys(("auth", "axes", "contenttypes"), OF_THE_SERVER),
    "jobs.Job": "No work, and above all none that costs money, starts because of an import.",
    "llm_autolabel.Batch": "No archive is made while a batch is out: one server must collect it.",
}
