"""How well the searches find a good configuration: TPE beside Optuna's, and successive halving beside its full grid."""

import json
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from runner import Figure, Finished, Runner

SEEDS = 20
BUDGET = 40
SPACES: dict[str, dict[str, Any]] = {
    "svm": {"svm_c": {"from": 1e-3, "to": 1e3, "log": True}, "rbf_sigma": {"from": 0.01, "to": 100.0, "log": True}},
    "elm": {
        "hidden_nodes": {"from": 1, "to": 200},
        "ridge_c": {"from": 1e-5, "to": 1e8, "log": True},
        "resample": ["none", "mixed", "balanced"],
    },
}


def validation(best: Finished, metric: str = "g_mean") -> float:
    return json.loads(best.output)["metrics"]["validation"][metric]["mean"]


def with_optuna(runner: Runner, sweep: dict[str, Any], space: dict[str, Any], seed: int) -> float:
    """Its objective is a run of faultsweep, so that only the proposals differ."""
    import optuna

    def suggested(trial: optuna.Trial, name: str) -> object:
        axis = space[name]
        if isinstance(axis, list):
            return trial.suggest_categorical(name, axis)
        suggest = trial.suggest_int if isinstance(axis["from"], int) else trial.suggest_float
        return suggest(name, axis["from"], axis["to"], log=axis.get("log", False))

    def objective(trial: optuna.Trial) -> float:
        params = sweep["params"] | {name: suggested(trial, name) for name in space}
        (runner.scratch / "point.json").write_text(json.dumps(sweep | {"params": params}))
        # Without a PATH there is no gnuplot, and no time goes on figures.
        subprocess.run(
            [runner.program, "run", "point.json", "--device", runner.device],
            cwd=runner.scratch,
            env={"PATH": ""},
            capture_output=True,
            check=True,
        )
        summary = json.loads((runner.scratch / "results/point/summary.json").read_text())
        return summary["best"]["metrics"]["validation"]["g_mean"]["mean"]

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    study.optimize(objective, n_trials=BUDGET)
    return study.best_value


def tpe(runner: Runner, table: Path) -> Iterator[Figure]:
    def described(scores: list[float]) -> str:
        return f"{statistics.mean(scores):.4f} ± {statistics.stdev(scores) / len(scores) ** 0.5:.4f}"

    for model, space in SPACES.items():
        sweep: dict[str, Any] = {
            "data": {"path": str(table)},
            "params": {"model": model},
            "seeds": [0],
            "objective": "g_mean",
        }
        found = {
            method: [
                validation(runner.sweep(**sweep, grid=space, search=method, budget=BUDGET, search_seed=seed))
                for seed in range(SEEDS)
            ]
            for method in ("tpe", "random")
        }
        theirs = [with_optuna(runner, sweep, space, seed) for seed in range(SEEDS)]
        work = f"TPE, {model}, {table.stem}: {described(found['tpe'])}; at random {described(found['random'])}"
        yield Figure(
            work,
            "best validation G-mean",
            statistics.mean(found["tpe"]),
            statistics.mean(theirs),
            f"Optuna: {described(theirs)}",
            True,
        )


def halving(runner: Runner, table: Path) -> Iterator[Figure]:
    grid = {"learning_rate": [1e-4, 1e-3, 1e-2], "routing_iterations": [1, 2, 4], "gamma": [0, 1, 3]}
    sweep: dict[str, Any] = {
        "data": {"path": str(table)},
        "params": {"model": "att_capsule", "embedding_dim": 64, "filters": 64},
        "grid": grid,
    }
    full, halved = runner.sweep(**sweep), runner.sweep(**sweep, halving=True)
    yield Figure(f"Halving, 27 configurations, {table.stem}", "s", halved.seconds, full.seconds, "the full grid")
    scores = [100 * validation(run, "macro_f1") for run in (halved, full)]
    yield Figure("Its winner", "validation macro F1, %", scores[0], scores[1], "the full grid's", True)
