"""Time scikit-learn's SVM or random forest on a table, from raw rows; print one JSON object."""

import argparse
import json
import statistics
import timeit
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC, LinearSVC
from tables import Part, read_parts

WORD = r"[^\W_]+"


def estimator(params: dict[str, Any], seed: int, threads: int) -> BaseEstimator:
    """From faultsweep's parameters."""
    if params["model"] == "random_forest":
        split = {"max_features": params["feature_share"] or "sqrt", "min_samples_leaf": params["leaf_rows"]}
        return RandomForestClassifier(params["trees"], n_jobs=threads, random_state=seed, **split)
    if params["kernel"] == "linear":
        return LinearSVC(C=params["svm_c"])
    return SVC(C=params["svm_c"], gamma=1 / (2 * params["rbf_sigma"] ** 2))


def raw(part: Part) -> list[str] | np.ndarray:
    return [row["text"] for row in part.rows] if "text" in part.rows[0] else np.array(part.features())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=["svm", "random_forest"])
    parser.add_argument("file")
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    parts = read_parts(args.file)
    train, test = raw(parts["train"]), raw(parts["test"])
    is_text = isinstance(train, list)
    params = {"model": args.model, "trees": 100, "feature_share": 0, "leaf_rows": 1}
    params |= {"kernel": "linear", "svm_c": 1} if is_text else {"kernel": "rbf", "svm_c": 21, "rbf_sigma": 0.8}
    encoder = TfidfVectorizer(token_pattern=WORD) if is_text else MinMaxScaler((-1, 1))
    model = make_pipeline(encoder, estimator(params, 0, args.threads))
    fit = statistics.median(timeit.repeat(lambda: model.fit(train, parts["train"].labels), number=1, repeat=5))
    if args.model == "random_forest":
        model[-1].n_jobs = 1  # Threads only slow one row down.
    one = (
        statistics.median(
            timeit.repeat(lambda: [model.predict(test[i : i + 1]) for i in range(20)], number=1, repeat=5)
        )
        / 20
    )
    print(json.dumps({"train_samples_per_s": len(train) / fit, "single_row_latency_us": 1e6 * one}))


if __name__ == "__main__":
    main()
