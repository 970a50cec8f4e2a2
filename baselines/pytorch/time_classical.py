"""Time scikit-learn's SVM or random forest on a table, from raw rows; print one JSON object."""

import argparse
import json
import statistics
import timeit

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC, LinearSVC
from tables import Part, read_parts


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
    svm = LinearSVC() if is_text else SVC(C=21, gamma=1 / (2 * 0.8**2))
    model = make_pipeline(
        TfidfVectorizer(token_pattern=r"[^\W_]+") if is_text else MinMaxScaler((-1, 1)),
        svm if args.model == "svm" else RandomForestClassifier(n_jobs=args.threads, random_state=0),
    )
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
