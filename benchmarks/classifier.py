"""Time labelling with a classifier against transformers' default pipeline, on the same texts.

python -m benchmarks.classifier FILE --column tweet [--texts 600 --model NAME]

Both have their model loaded before the clock starts. The rounds alternate, and each side's best
counts. `in_float32` is Rubricate as it runs on a processor without bfloat16.
"""

import json
import random
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

WARM_UP = 16


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--column", default="tweet")
@click.option("--texts", "n_texts", default=600, help="Different ones, drawn at random.")
@click.option("--model", default="distilbert/distilbert-base-uncased-finetuned-sst-2-english")
@click.option("--rounds", default=2)
def main(file: Path, column: str, n_texts: int, model: str, rounds: int) -> None:
    import torch
    from transformers import pipeline

    from tabular.read import read_table
    from training.deciding import mapped
    from training.heads import head_of
    from training.predicting import Network

    texts = random.Random(0).sample(sorted(set(read_table(file).frame[column]) - {""}), n_texts)
    head, network = head_of(model), Network(model)
    if head.multi:
        raise click.UsageError("Name a model that gives each text one label.")
    decide = mapped(network, head, {label: label for label in head.labels})
    default = pipeline("text-classification", model=model)
    sides: dict[str, Callable[[list[str]], list[Any]]] = {
        "pipeline": lambda some: [each["label"] for each in default(some, truncation=True)],
        "rubricate": lambda some: [label for label, _ in decide(some)],
        "in_float32": lambda some: [head.labels[at] for at in network.logits(some).argmax(axis=1)],
    }
    labels, times = {}, {name: list[tuple[float, float]]() for name in sides}
    for _ in range(rounds):
        for name, label in sides.items():
            label(texts[:WARM_UP])
            wall, cpu = time.perf_counter(), time.process_time()
            labels[name] = label(texts)
            times[name].append((time.perf_counter() - wall, time.process_time() - cpu))
    report: dict[str, Any] = {"model": model, "texts": n_texts, "device": str(network.model.device)}
    report |= {"threads": torch.get_num_threads(), "bfloat16": network.quick}
    for name in sides:
        wall, cpu = min(times[name])
        report[name] = {
            "texts_per_s": round(n_texts / wall, 1),
            "cpu_s": round(cpu, 1),
            "speed_up": round(min(times["pipeline"])[0] / wall, 2),
            "other_labels": sum(map(str.__ne__, labels[name], labels["pipeline"])),
        }
    click.echo(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
