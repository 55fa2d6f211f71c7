"""Ridge regression on TF-IDF. It needs no extra, and is saved as JSON."""

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from training.distilling.tfidf import FILE, OPTIONS
from training.estimators import ridge
from training.estimators.plans import Plan
from training.estimators.threads import Example, Prompt

MOST_TERMS = 200_000


def train(
    examples: Sequence[Example], plan: Plan, folder: Path, progress: Callable[[int, int], None]
) -> dict[str, Any]:
    vectorizer = TfidfVectorizer(max_features=MOST_TERMS, **OPTIONS)
    features = vectorizer.fit_transform(example.prompt.message for example in examples)
    progress(0, 0)
    model = ridge.fit(features, examples)
    parts = {
        "terms": vectorizer.get_feature_names_out().tolist(),
        "idf": vectorizer.idf_.tolist(),
        "weights": model.coef_.tolist(),
        "intercept": float(model.intercept_),
    }
    (folder / FILE).write_text(json.dumps(parts))
    return {"penalty": model.alpha}


def estimate(prompts: Sequence[Prompt], plan: Plan, folder: Path) -> Iterator[dict[int, float]]:
    saved = json.loads((folder / FILE).read_text())
    vectorizer = TfidfVectorizer(vocabulary=saved["terms"], **OPTIONS)
    vectorizer.idf_ = np.array(saved["idf"])
    features = vectorizer.transform(prompt.message for prompt in prompts)
    yield dict(enumerate((features @ np.array(saved["weights"]) + saved["intercept"]).tolist()))
