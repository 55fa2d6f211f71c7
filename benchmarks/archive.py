"""Time a study's archive out and in, and a backup and restore, at two sizes.

python -m benchmarks.archive [--items N]

Each item has one imported label. During the import, an annotator works on another study.
"""

import json
import tempfile
import threading
from pathlib import Path

import click

from benchmarks import children
from benchmarks.installation import Annotator, Installation


def create_study(site: Installation, name: str, n_items: int) -> dict[str, str]:
    with (site.folder / "items.csv").open("w") as file:
        file.write("id,text,class\n")
        text = "is a generated post, about as long as a tweet, which says nothing of any interest."
        file.writelines(f'{n},"Number {n} {text}",{n % 2}\n' for n in range(n_items))
    spec = {
        "name": name,
        "items": {"file": "items.csv"},
        "arms": [{"name": "plain", "rubric": "toxicity-plain"}],
        "imported_labels": [{"name": "original", "column": "class", "outcome": "toxic"}],
    }
    (site.folder / "study.yaml").write_text(json.dumps(spec))
    return dict(json.loads(site.run("study", "create", "study.yaml", "--open", "--json")))


def measure(site: Installation, *arguments: str) -> str:
    run = children.run([site.command, *arguments], cwd=site.folder, env=site.environment)
    return f"{run.cpu:.1f} s of CPU, {run.peak_bytes / 2**20:.0f} MiB"


def import_beside_an_annotator(site: Installation, entry_path: str) -> str:
    over, waits = threading.Event(), []

    def work() -> None:
        while not over.wait(0.1):
            waits.append(annotator.press("save", {"0-toxic": "no"}))

    with site.serving():
        annotator = Annotator(site.url, entry_path)
        (thread := threading.Thread(target=work)).start()
        try:
            figures = measure(site, "archive", "import", "study.zip", "--name", "imported")
        finally:
            over.set()
            thread.join()
    waits.sort()
    return f"{figures}; saves took {waits[len(waits) // 2]:.0f} ms (slowest {waits[-1]:.0f} ms)"


@click.command(help=__doc__)
@click.option("--items", default=1_000_000, show_default=True)
def main(items: int) -> None:
    for size in (items // 10, items):
        with tempfile.TemporaryDirectory() as folder:
            site = Installation(Path(folder))
            study = create_study(site, f"large-{size}", size)["study"]
            entry_path = create_study(site, f"small-{size}", 10_000)["entry_path"]
            click.echo(f"{size:,} items")
            click.echo(f"  export: {measure(site, 'archive', 'export', study, '-o', 'study.zip')}")
            click.echo(f"  file: {(site.folder / 'study.zip').stat().st_size / 2**20:.0f} MiB")
            click.echo(f"  import: {import_beside_an_annotator(site, entry_path)}")
            click.echo(f"  backup: {measure(site, 'backup', 'backup.zip')}")
            click.echo(f"  restore: {measure(site, 'restore', 'backup.zip', '--yes')}")


if __name__ == "__main__":
    main()
