"""Ridge regression on PONOS."""

from collections.abc import Sequence
from typing import Any

from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold

from training.estimators.threads import Example

PENALTIES = [0.1, 0.3, 1, 3, 10, 30, 100]
FOLDS = 5


def fit(features: Any, examples: Sequence[Example]) -> Any:
    """The penalty is chosen among the training messages, in folds that are parted by post too."""
    posts = [example.post for example in examples]
    n_folds = min(FOLDS, len(set(posts)))
    ponos = [example.ponos for example in examples]
    if n_folds < 2:
        return Ridge().fit(features, ponos)
    search = GridSearchCV(
        Ridge(),
        {"alpha": PENALTIES},
        scoring="neg_mean_squared_error",
        cv=GroupKFold(n_folds),
        error_score="raise",
    )
    return search.fit(features, ponos, groups=posts).best_estimator_
