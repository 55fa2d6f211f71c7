"""What is checked and changed in a row before it is stored, beyond its columns' types."""

from collections.abc import Callable

from django.utils import timezone
from pydantic import ValidationError

from annotation.carried import key_here
from annotation.models import Study
from annotation.studyfile import Safeguards, Settings
from archive import container, tables
from archive.format import Row, Table
from archive.people import People
from archive.reading import fault
from llm_autolabel.models import Connection, Run
from llm_autolabel.options import Options
from llm_autolabel.requests import digest
from recruitment.links import PLAIN
from recruitment.models import Submission
from tabular.errors import InputError

# A scorer's kind names the job that its button starts.
SCORER_KINDS = ("moderate", "import_scores", "score_with_model")


class Admission:
    def __init__(self, people: People, mark: str, token: str, *, vouched: bool) -> None:
        self.mark, self.vouched = mark, vouched
        self.study: Row = {}
        self.connections: dict[str, str] = {}
        self.notes: list[str] = []
        self.rules: dict[Table, Callable[[Row], None]] = {
            tables.PEOPLE: people.admit,
            tables.RUBRICS: people.admit_rubric,
            tables.STUDY: self._study,
            tables.PARTICIPANTS: lambda row: row.update(key=key_here(token, row["key"])),
            tables.CONNECTIONS: self._connection,
            tables.RUNS: self._run,
            tables.SCORERS: self._scorer,
            tables.LISTING: self._listing,
            tables.SUBMISSIONS: self._submission,
        }

    def admit(self, table: Table, rows: list[Row]) -> None:
        for row in rows if table in self.rules else ():
            try:
                self.rules[table](row)
            except ValidationError as error:
                raise fault(table, row["id"], container.first_fault(error)) from error
            except InputError as error:
                raise fault(table, row["id"], str(error)) from error
            except (TypeError, LookupError, AttributeError) as error:
                raise fault(table, row["id"], "a JSON column has the wrong form.") from error

    def _study(self, row: Row) -> None:
        """A deleted study is one that no page, link or job finds."""
        Settings(**{name: row[name] for name in Settings.model_fields if name in row})
        Safeguards(quality=row["quality"], care=row["care"])
        if row["state"] == Study.State.DELETED:
            raise InputError("the study is deleted.")
        self.study = dict(row)
        row.update(state=Study.State.DELETED, slug=self.mark)

    def _connection(self, row: Row) -> None:
        """A record of where the answers came from. Nothing is ever sent to a removed one."""
        self.connections[stand_in := f"{self.mark}{row['id']}"] = row["name"]
        row.update(name=stand_in, origin=Connection.Origin.REMOVED)

    def _run(self, row: Row) -> None:
        """A new run that asks the same continues this one, so its fingerprint must be honest."""
        address = Connection.objects.get(pk=row["connection"]).base_url
        item = Options(**row["options"]).template("item")
        row.update(imported=True, fingerprint=digest(address, row["requests"], item))
        row["unconfirmed"] += sum(lane["reserved"] for lane in row["lanes"])
        row["lanes"] = []
        if min(row["spent"], row["unconfirmed"]) < 0:
            raise InputError("the run has spent less than nothing.")
        if row["state"] in (Run.State.RUNNING, Run.State.PAUSED):
            row["state"] = Run.State.PAUSED
            row["message"] = (
                "It was unfinished when the archive was made. Unless the original has gone on,"
                " start the same run here: it does only what is missing."
            )
            self.notes.append(f"The LLM run “{row['name']}” is paused. {row['message']}")

    def _scorer(self, row: Row) -> None:
        if row["kind"] not in SCORER_KINDS:
            raise InputError("the scorer is of an unknown kind.")

    def _listing(self, row: Row) -> None:
        """Unvouched, it could name any study that this server's token reaches."""
        if not row["remote_id"]:
            return
        _check_ids(row, "remote_id")
        if self.vouched:
            row["due_at"] = timezone.now()
            return
        row.update(remote_id="", workspace="", status="")
        self.notes.append("The study is not connected to Prolific here.")

    def _submission(self, row: Row) -> None:
        """No payment goes through the API until Prolific has confirmed the person again."""
        _check_ids(row, "person_id", "remote_id")
        if not self.vouched and row["proof"] != Submission.Proof.REFUTED:
            row["proof"] = Submission.Proof.NONE


def _check_ids(row: Row, *names: str) -> None:
    """They go into the addresses of calls, and into lists of payments."""
    for name in names:
        if not PLAIN.fullmatch(row[name]):
            raise InputError(f"{name} is no id of Prolific's.")
