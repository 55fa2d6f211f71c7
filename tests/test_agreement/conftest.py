import csv

import pytest
from click.testing import CliRunner

from rubricate.cli import main


@pytest.fixture
def run(tmp_path):
    def run(command, rows, *options, header="item,rater,label"):
        with (tmp_path / "ratings.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header.split(","), *rows])
        arguments = [command, str(tmp_path / "ratings.csv"), *options]
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    return run
