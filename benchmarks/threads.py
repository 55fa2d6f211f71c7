"""Time `rubricate threads` on a generated Reddit dump, beside a plain loop of json.loads.

python -m benchmarks.threads [--comments N] [--window-log N] [--dump FILE]
"""

import json
import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np

from benchmarks import children
from reception.compression import zstd  # type: ignore[attr-defined]

BATCH = 10_000
# With these, a line has the 50 fields and 1,300 bytes of a comment from around 2020.
CONSTANT = (
    dict.fromkeys(["all_awardings", "author_flair_richtext", "awarders", "treatment_tags"], ())
    | dict.fromkeys(
        f"author_flair_{part}"
        for part in ("background_color", "css_class", "template_id", "text", "text_color")
    )
    | dict.fromkeys(["associated_award", "collapsed_because_crowd_control", "collapsed_reason"])
    | dict.fromkeys(["comment_type", "distinguished", "top_awarded_type", "removal_reason"])
    | dict.fromkeys(["archived", "author_patreon_flair", "author_premium", "can_mod_post"], False)
    | dict.fromkeys(["collapsed", "edited", "is_submitter", "locked", "quarantined"], False)
    | dict.fromkeys(["score_hidden", "stickied"], False)
    | dict.fromkeys(["can_gild", "no_follow", "send_replies"], True)
    | dict.fromkeys(["controversiality", "gilded", "total_awards_received"], 0)
    | {"gildings": {}, "author_flair_type": "text", "subreddit_type": "public"}
)
PLAIN_LOOP = """
import json, sys
from reception.compression import LONG_WINDOW, zstd
with zstd.open(sys.argv[1], "rt", encoding="utf-8", options=LONG_WINDOW) as lines:
    for line in lines:
        json.loads(line)
"""


def make_lines(n_comments: int) -> Iterator[bytes]:
    """In order of time. As on Reddit, about one comment in fifty gets four replies or more."""
    rng, draw = random.Random(1), np.random.default_rng(1)
    words = ["".join(rng.choices("etaoinshrdlucmfw", k=rng.randint(1, 8))) for _ in range(20_000)]
    words += ["&gt;", "it’s", "😀", "\n\n", '"so"'] * 40
    texts = [" ".join(rng.choices(words, k=1 + int(rng.expovariate(1 / 30)))) for _ in range(2**18)]
    bodies = [json.dumps(text) for text in texts + ["[deleted]"] * 2**14]
    constant = json.dumps(CONSTANT, separators=(",", ":"))[1:-1]
    for start in range(0, n_comments, BATCH):
        numbers = np.arange(start, min(start + BATCH, n_comments))
        parents = numbers - draw.integers(1, 50_000, len(numbers))
        popular = draw.random(len(numbers)) < 0.2
        parents[popular] -= parents[popular] % 50
        parents[draw.random(len(numbers)) < 0.35] = -1
        picks = draw.integers(0, len(bodies), len(numbers)).tolist()
        lines = []
        for n, parent, pick in zip(numbers.tolist(), parents.tolist(), picks, strict=True):
            id, post, sub = f"{n + 2**26:x}", f"p{n // 5000:x}", f"community{n // 5000 % 20}"
            above = f"t3_{post}" if parent < 0 else f"t1_{parent + 2**26:x}"
            lines.append(
                f'{{{constant},"author":"user_{pick}","author_created_utc":{10**9 + pick},'
                f'"author_fullname":"t2_{pick:x}","body":{bodies[pick]},'
                f'"created_utc":{1577836800 + n},"id":"{id}","link_id":"t3_{post}",'
                f'"parent_id":"{above}","permalink":"/r/{sub}/comments/{post}/a_title/{id}/",'
                f'"retrieved_on":{1587836800 + n},"score":{pick % 97 - 9},"subreddit":"{sub}",'
                f'"subreddit_id":"t5_{sub[9:]}","subreddit_name_prefixed":"r/{sub}"}}\n'
            )
        yield "".join(lines).encode()


def measure(*command: str | Path) -> dict[str, float]:
    run = children.run(command)
    return {
        "seconds": round(run.wall, 1),
        "cpu_seconds": round(run.cpu, 1),
        "peak_gb": round(run.peak_bytes / 1e9, 2),
    }


@click.command(help=__doc__)
@click.option("--comments", "n_comments", default=16_000_000)
@click.option(
    "--window-log", default=27, help="Of zstd. Reading holds 2^N bytes; Pushshift has 31."
)
@click.option("--dump", type=click.Path(path_type=Path), help="Keeps the dump for the next run.")
def main(n_comments: int, window_log: int, dump: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        dump = dump or Path(scratch, "comments.zst")
        if not dump.exists():
            click.echo(f"Generating {n_comments:,} comments", err=True)
            options: dict[int, int] = {zstd.CompressionParameter.window_log: window_log}
            with zstd.open(dump, "wb", options=options) as file:
                file.writelines(make_lines(n_comments))
        rubricate = Path(sys.executable).with_name("rubricate")
        ours = measure(rubricate, "threads", dump, "--output", Path(scratch, "threads.jsonl"))
        plain = measure(sys.executable, "-c", PLAIN_LOOP, dump)
    ratio = round(plain["seconds"] / ours["seconds"], 2)
    click.echo(
        json.dumps({"rubricate": ours, "json_loads": plain, "times_faster": ratio}, indent=2)
    )


if __name__ == "__main__":
    main()
