"""A whole sweep as it is done without faultsweep: an Optuna grid over the PyTorch models.

    optuna_sweep.py routing_iterations failure_modes.csv --trials 1:0 1:1 2:0 2:1 --epochs 5
    optuna_sweep.py hidden_nodes steel_bumps.csv --trials 5:0 10:0

A trial is VALUE:SEED, so that a sweep can be dealt out over processes. It prints each one's scores as JSON.
"""

import argparse
import json
from collections.abc import Callable

import optuna
import torch
from abc_oselm import Problem, scaled, search
from tables import Part, read_parts
from text_trials import NeuralTrials, Scores, macro_f1
from time_peers import keep_freed_memory

# From an axis value and a seed.
Trial = Callable[[int, int], Scores]


def capsule_trial(parts: dict[str, Part], args: argparse.Namespace) -> Trial:
    trials = NeuralTrials(parts, args)
    params = {"model": "att_capsule", "batch_size": 64, "learning_rate": 1e-3, "gamma": 3.0}
    params |= {"sigma2": 0.8, "balance": 0.5, "dropout": 0.3, "word_dropout": 0.1}
    return lambda iterations, seed: trials(params | {"routing_iterations": iterations}, seed, args.epochs)


def colony_trial(parts: dict[str, Part], args: argparse.Namespace) -> Trial:
    raw = {name: torch.tensor(part.features(), dtype=torch.float64, device=args.device) for name, part in parts.items()}
    x = {name: scaled(rows, raw["train"]) for name, rows in raw.items()}
    problem = Problem(x["train"], torch.tensor(parts["train"].labels, device=args.device), parts["train"].classes)

    def trial(nodes: int, seed: int) -> Scores:
        torch.manual_seed(seed)
        best = search(problem, nodes, sources=20, cycles=100, limit=100)
        return {name: macro_f1(problem.outputs(best, x[name]).argmax(1), part) for name, part in parts.items()}

    return trial


def main() -> None:
    axes = {"routing_iterations": capsule_trial, "hidden_nodes": colony_trial}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("axis", choices=axes)
    parser.add_argument("file")
    parser.add_argument("--trials", nargs="+", required=True)
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--form", choices=["plain", "compiled", "packed"], default="packed")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    args = parser.parse_args()

    keep_freed_memory()
    torch.set_num_threads(args.threads)
    run = axes[args.axis](read_parts(args.file), args)

    def objective(trial: optuna.Trial) -> float:
        value, seed = map(int, trial.suggest_categorical("trial", args.trials).split(":"))
        scores = run(value, seed)
        trial.set_user_attr("scores", scores)
        return scores["validation"]

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.GridSampler({"trial": args.trials}))
    study.optimize(objective)
    print(json.dumps({trial.params["trial"]: trial.user_attrs["scores"] for trial in study.trials}))


if __name__ == "__main__":
    main()
