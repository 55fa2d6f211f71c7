"""What a researcher would write without Rubricate: Fleiss' κ and α from a long CSV file.

python -m benchmarks.statistics_script FILE [DRAWS]

With DRAWS, it also bootstraps the items, and reports the CPU time of one draw. It counts the votes
once and never builds a raters × items matrix, so it is the quick way to write such a script.
"""

import json
import sys
import time

import krippendorff
import numpy as np
import pandas as pd
from statsmodels.stats.inter_rater import fleiss_kappa


def estimates(votes: np.ndarray) -> list[float]:
    alpha = krippendorff.alpha(value_counts=votes, level_of_measurement="nominal")
    return [float(fleiss_kappa(votes)), float(alpha)]


def main(file: str, draws: str = "0") -> None:
    votes = pd.read_csv(file).groupby(["item", "label"]).size().unstack(fill_value=0).to_numpy()
    values, rng, start = estimates(votes), np.random.default_rng(1), time.thread_time()
    for _ in range(int(draws)):
        estimates(votes[rng.integers(len(votes), size=len(votes))])
    print(json.dumps({"values": values, "draw": (time.thread_time() - start) / max(int(draws), 1)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
