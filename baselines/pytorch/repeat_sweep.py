"""Run the trials of the first paper's shipped sweep again, one after another, in PyTorch and scikit-learn.

    repeat_sweep.py results/attention_capsule-rail_accidents rail_accidents.csv

Each network gets as many epochs as it had. It prints each trial's macro F1 beside faultsweep's, as JSON.
"""

import argparse
import json
from pathlib import Path

import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from tables import read_parts
from text_trials import NeuralTrials, macro_f1
from time_classical import WORD, estimator, raw
from time_peers import keep_freed_memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("results", type=Path)
    parser.add_argument("file")
    parser.add_argument("--form", choices=["plain", "compiled", "packed"], default="packed")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--shard", type=int, nargs=2, default=[0, 1], metavar=("I", "N"), help="every Nth trial")
    args = parser.parse_args()

    keep_freed_memory()
    torch.set_num_threads(args.threads)
    torch.backends.cudnn.allow_tf32 = False
    parts = read_parts(args.file)
    neural = NeuralTrials(parts, args)
    encoder = TfidfVectorizer(token_pattern=WORD).fit(raw(parts["train"]))
    tf_idf = {name: encoder.transform(raw(part)) for name, part in parts.items()}

    repeated = {}
    for path in sorted(args.results.glob("trials/*.json"))[args.shard[0] :: args.shard[1]]:
        record = json.loads(path.read_text())
        params, seed = record["params"], record["seed"]
        if params["model"] in ("svm", "random_forest"):
            model = estimator(params, seed, args.threads).fit(tf_idf["train"], parts["train"].labels)
            scores = {name: macro_f1(torch.tensor(model.predict(tf_idf[name])), part) for name, part in parts.items()}
        else:
            scores = neural(params, seed, record["details"]["epochs"])
        ours = {name: record["metrics"][name]["macro_f1"] for name in parts}
        repeated[path.stem] = {"model": params["model"], "peer": scores, "faultsweep": ours}
    print(json.dumps(repeated))


if __name__ == "__main__":
    main()
