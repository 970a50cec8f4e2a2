"""faultsweep beside its peers: each function times both in turn on the same work."""

import functools
import json
import statistics
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from runner import Figure, Finished, Runner, run_together

FORMS = ("plain", "packed", "compiled")
MAX_TOKENS = 64
NEURAL_BASELINES = ("capsule", "att_cnn", "cnn", "textcnn", "dcnn", "lstm", "bilstm", "capsnet", "gru_capsnet")


def against_best(work: str, unit: str, ours: tuple[Finished, float], peers: dict[str, Finished], key: str) -> Figure:
    is_rate = unit.endswith("/s")
    form = (max if is_rate else min)(peers, key=lambda name: peers[name][key])
    return Figure(work, unit, ours[1], peers[form][key], form, is_rate, (ours[0].peak_mib, peers[form].peak_mib))


@functools.cache
def text_peers(runner: Runner, table: Path, precision: str, model: str = "att_capsule") -> dict[str, Finished]:
    settings = ["--model", model, "--max-tokens", MAX_TOKENS, "--precision", precision]
    return {form: runner.peer("text", table, "--form", form, *settings) for form in FORMS}


def both_speeds(work: str, training: Finished, one: Finished, peers: dict[str, Finished]) -> Iterator[Figure]:
    yield against_best(
        f"Training, {work}", "samples/s", (training, training["items_per_second"]), peers, "train_samples_per_s"
    )
    yield against_best(f"One row, {work}", "µs", (one, one["real_time"]), peers, "single_row_latency_us")


def text(runner: Runner, table: Path, precision: str, model: str = "att_capsule") -> Iterator[Figure]:
    peers = text_peers(runner, table, precision, model)
    # The peer shuffles plainly and drops no words. Either would give our batches fewer distinct words.
    alike = {"max_tokens": MAX_TOKENS, "precision": precision, "balance": 0, "word_dropout": 0}
    step = runner.bench(f"train_step/{model}", table, 0, **alike)
    # The peer's figure is a mean, and starts from token ids. Ours is a mean too, and starts from the raw text.
    one = runner.bench(f"predict/{model}/batch:1", table, 0, **alike)
    yield from both_speeds(f"{model}, {table.stem}", step, one, peers)


def classical(runner: Runner, table: Path, model: str, kind: str) -> Iterator[Figure]:
    peers = {"scikit-learn": run_together(runner.peer_command("time_classical.py", model, table))}
    fit, one = runner.bench(f"fit/{model}/{kind}", table), runner.bench(f"predict/{model}/{kind}/batch:1", table)
    yield from both_speeds(f"{model}, {table.stem}", fit, one, peers)


def routing(runner: Runner) -> Iterator[Figure]:
    # A run is so short that a moment's noise can double it, so each form gets its best of three.
    runs = {form: [runner.peer("routing", "--form", form) for _ in range(3)] for form in FORMS}
    peers = {form: min(tries, key=lambda run: run["forward_backward_us"]) for form, tries in runs.items()}
    ours = runner.bench("op/routing/batch:64/tokens:32/types:30/classes:21/iterations:4")
    yield against_best("Routing, both ways", "µs", (ours, ours["real_time"]), peers, "forward_backward_us")


def colony(runner: Runner, table: Path) -> Iterator[Figure]:
    for sources, cycles in ((20, 100), (50, 20)):
        peers = {"batched": runner.peer("colony", table, "--sources", sources, "--cycles", cycles)}
        ours = runner.bench("fit/abc_oselm", table, sources=sources, cycles=cycles)
        work = f"Colony, {table.stem}, {sources} sources"
        yield against_best(work, "evaluations/s", (ours, ours["evaluations_per_s"]), peers, "search_evaluations_per_s")


def at_a_time(runner: Runner, most: int, arguments: Callable[[int, int], list[Any]]) -> dict[int, Finished]:
    """A peer in one process on all threads, and dealt out over many. `arguments` are for process i of n."""
    return {
        n: run_together(*(runner.peer_command(*arguments(i, n), threads=(runner.threads + i) // n) for i in range(n)))
        for n in sorted({1, min(runner.threads, most)})
    }


def whole_sweep(runner: Runner, table: Path, axis: str, last: int, params: dict[str, object]) -> Iterator[Figure]:
    """Optuna gets its fastest form, and the better of one process on all threads and the trials dealt out over many."""
    values = list(range(1, last + 1))
    trials = [f"{value}:{seed}" for value in values for seed in range(3)]
    arguments = ["optuna_sweep.py", axis, str(table), "--device", runner.device]
    form = "batched"
    if "epochs" in params:
        forms = text_peers(runner, table, "fp32")
        form = max(forms, key=lambda name: forms[name]["train_samples_per_s"])
        arguments += ["--form", form, "--epochs", str(params["epochs"])]
    peers = at_a_time(runner, len(trials), lambda i, processes: [*arguments, "--trials", *trials[i::processes]])
    ours = runner.sweep(data={"path": str(table)}, params=params, grid={axis: values})
    processes, peer = min(peers.items(), key=lambda item: item[1].seconds)
    name = f"Optuna, {form}, {processes} at a time"
    least_memory = min(other.peak_mib for other in peers.values())
    work = f"Sweep of {axis} 1 to {last}, {table.stem}"
    yield Figure(work, "s", ours.seconds, peer.seconds, name, memory_mib=(ours.peak_mib, least_memory))


def first_paper(runner: Runner, table: Path) -> Iterator[Figure]:
    """Its whole sweep at two epochs and one seed. The peer is not compiled, which it would be anew for every trial."""
    out = runner.scratch / f"first_paper_{table.stem}"
    brief = ["--set", "params.epochs=2", "--set", "seeds=[0]"]
    ours = runner.ours("run", "attention_capsule", "--data", table, "--out", out, *brief)
    forms = text_peers(runner, table, "fp32")
    form = max(("plain", "packed"), key=lambda name: forms[name]["train_samples_per_s"])
    arguments = ["repeat_sweep.py", out, table, "--form", form, "--device", runner.device]
    peers = at_a_time(runner, runner.threads, lambda i, processes: [*arguments, "--shard", i, processes])
    trials = json.loads(peers[1].output).values()
    work = f"The first paper's {len(trials)} trials, {table.stem}"
    for processes, peer in peers.items():
        name = f"{form}, {processes} at a time"
        yield Figure(work, "s", ours.seconds, peer.seconds, name, memory_mib=(ours.peak_mib, peer.peak_mib))
    mine, its = (statistics.mean(trial[side]["validation"] for trial in trials) for side in ("faultsweep", "peer"))
    yield Figure(work, "mean validation macro F1", mine, its, form, higher_is_better=True)


def preparation(runner: Runner, job: str, table: Path, library: str, threads: int) -> Iterator[Figure]:
    peer = run_together(runner.peer_command("time_preparation.py", job, table, threads=threads))
    ours = runner.bench(f"prepare/{job}", table, threads=threads)
    work = f"{job}, {table.stem}, {runner.device}, {threads} thread{'s' * (threads > 1)}"
    yield Figure(
        work, "s", ours["real_time"] / 1e6, peer["seconds"], library, memory_mib=(ours.peak_mib, peer.peak_mib)
    )
