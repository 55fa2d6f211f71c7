"""The tutorial's commands, run by a shell on a new installation."""

import csv
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.test_docs.manual import DOCS, EXAMPLES, blocks, text_of

TUTORIAL, FILES = DOCS / "tutorial.md", EXAMPLES / "bug-reports"


def test_the_commands_work_as_written_and_print_what_is_shown(tmp_path):
    folder = shutil.copytree(FILES, tmp_path / "bug-reports")
    environment = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}",
        "RUBRICATE_HOME": str(tmp_path / "home"),
        "PYTHONUTF8": "1",
    }
    for step in f"\n{''.join(blocks(TUTORIAL, 'console'))}".split("\n$ ")[1:]:
        command, _, shown = step.partition("\n")
        ran = subprocess.run(
            command, shell=True, cwd=folder, env=environment, capture_output=True, encoding="utf-8"
        )
        assert ran.returncode == 0, f"{command}\n{ran.stderr}"
        assert ran.stdout.startswith(shown.strip()), command

    with (folder / "gold.csv").open(encoding="utf-8-sig", newline="") as file:
        gold = {row["item"]: row["label"] for row in csv.DictReader(file)}
    assert (len(gold), gold["b01"], gold["b03"]) == (24, "1", "0")
    assert "A model wrote these labels." in text_of(folder / "datasheet.md")


def test_it_quotes_the_example_files_exactly():
    rubric, study = blocks(TUTORIAL, "yaml")
    assert rubric in text_of(FILES / "rubric.yaml")
    assert study in text_of(FILES / "study.yaml")
