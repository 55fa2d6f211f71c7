"""The baseline: logistic regression on the TF-IDF of character n-grams. It needs no extra, and
is saved as JSON, since a pickle would run code where it is loaded."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

FILE = "tfidf.json"
# Characters serve in any script, and for misspelt and masked words.
OPTIONS = {"analyzer": "char_wb", "ngram_range": (1, 5), "sublinear_tf": True}


def train(texts: Sequence[str], classes: Sequence[int]) -> Any:
    vectorizer = TfidfVectorizer(max_features=200_000, **OPTIONS)
    return make_pipeline(vectorizer, LogisticRegression(C=10, max_iter=1000)).fit(texts, classes)


def save(model: Any, folder: Path) -> None:
    vectorizer, regression = model[0], model[1]
    parts = {
        "terms": vectorizer.get_feature_names_out(),
        "idf": vectorizer.idf_,
        "coef": regression.coef_,
        "intercept": regression.intercept_,
        "classes": regression.classes_,
    }
    (folder / FILE).write_text(json.dumps({name: part.tolist() for name, part in parts.items()}))


def load(folder: Path) -> Any:
    saved = json.loads((folder / FILE).read_text())
    vectorizer = TfidfVectorizer(vocabulary=saved["terms"], **OPTIONS)
    vectorizer.idf_ = np.array(saved["idf"])
    regression = LogisticRegression()
    for name in ("coef", "intercept", "classes"):
        setattr(regression, f"{name}_", np.array(saved[name]))
    return make_pipeline(vectorizer, regression)
