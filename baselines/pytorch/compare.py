"""Time faultsweep and its peers in turn on the same work, and print the ratios.

The public tables are used where they are found in the folder given by --data or FAULTSWEEP_DATA.
Synthetic tables are always used.
"""

import argparse
import dataclasses
import json
import os
import tempfile
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path

import scaling
import searches
import versus
from runner import HERE, Figure, Runner

GROUPS = (
    "text",
    "routing",
    "colony",
    "baselines",
    "classical",
    "tpe",
    "halving",
    "sweeps",
    "first_paper",
    "preparation",
    "overhead",
    "threads",
    "rows",
)


def figures(runner: Runner, args: argparse.Namespace) -> Iterator[Figure]:
    def public(*names: str) -> list[Path]:
        return [path.resolve() for name in names if args.data and (path := Path(args.data) / f"{name}.csv").exists()]

    statements = [*public("rail_accidents", "failure_modes"), runner.synthetic("logs", 3152)]
    numbers = [*public("steel_bumps", "steel_plates", "bearings"), runner.synthetic("bearings", 5000)]
    short_statements = [*public("failure_modes"), statements[-1]][0]
    if "text" in args.only:
        for table in statements:
            yield from versus.text(runner, table, args.precision)
    if "routing" in args.only:
        yield from versus.routing(runner)
    if "colony" in args.only:
        for table in numbers:
            yield from versus.colony(runner, table)
    if "baselines" in args.only:
        for table in statements[:2]:
            for model in args.models:
                yield from versus.text(runner, table, args.precision, model)
    if "classical" in args.only:
        for model in ("svm", "random_forest"):
            for table in [*statements, *numbers, runner.synthetic("bearings", 50_000)]:
                yield from versus.classical(runner, table, model, "text" if table in statements else "numeric")
    if "tpe" in args.only:
        yield from searches.tpe(runner, numbers[0])
    if "halving" in args.only:
        for table in dict.fromkeys([short_statements, statements[-1]]):
            yield from searches.halving(runner, table)
    if "sweeps" in args.only:
        five_epochs = {"model": "att_capsule", "epochs": 5, "patience": 0}
        yield from versus.whole_sweep(runner, short_statements, "routing_iterations", 8, five_epochs)
        yield from versus.whole_sweep(runner, numbers[0], "hidden_nodes", 30, {"model": "abc_oselm"})
    if "first_paper" in args.only:
        yield from versus.first_paper(runner, statements[0])
    if "preparation" in args.only:
        yield from versus.preparation(runner, "word2vec", statements[0], "gensim", 1)
        long_table = runner.synthetic("bearings", 333_334)  # 200,000 training rows
        yield from versus.preparation(runner, "resampling", long_table, "imbalanced-learn", runner.threads)
    if "overhead" in args.only:
        yield from scaling.overhead(runner)
    if "threads" in args.only:
        yield from scaling.threads(runner, statements[:2], [numbers[0], runner.synthetic("bearings", 20_000)])
    if "rows" in args.only:
        yield from scaling.rows(runner, statements[0])


def number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS)
    parser.add_argument(
        "--models",
        nargs="+",
        choices=versus.NEURAL_BASELINES,
        default=versus.NEURAL_BASELINES,
        help="for the baselines group",
    )
    parser.add_argument("--data", default=os.environ.get("FAULTSWEEP_DATA"), help="a folder of public tables")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--precision", choices=["fp32", "tf32", "bf16"], default="fp32", help="for the text group")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--program", type=Path, default=HERE.parent.parent / "build/faultsweep")
    parser.add_argument("--out", type=Path, help="also write the figures here, as JSON")
    args = parser.parse_args()
    if not args.program.is_file():
        parser.error(f"{args.program} is not there; run make")
    if args.data and not Path(args.data).is_dir():
        parser.error(f"{args.data} is not a folder")
    if args.precision != "fp32" and args.device == "cpu":
        parser.error(f"--precision {args.precision} needs --device cuda")

    print("| Work | Unit | faultsweep | Other | Which is | Ratio | Peak MiB, ours / other |")
    print("|---|---|--:|--:|---|--:|--:|")
    measured = []
    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(args.program.resolve(), args.device, args.threads, Path(scratch))
        context = runner.context() | {"precision": args.precision}
        for figure in figures(runner, args):
            cells = [figure.work, figure.unit, number(figure.ours), number(figure.other), figure.other_is]
            cells += [number(figure.ratio()), " / ".join(map(number, figure.memory_mib))]
            print("| " + " | ".join(cells) + " |", flush=True)
            measured.append(dataclasses.asdict(figure) | {"ratio": figure.ratio()})

    wanted = (HERE / "requirements.txt").read_text().split()
    context |= {package.name: package.version for package in distributions() if package.name in wanted}
    print("\n" + "; ".join(f"{key} {value}" for key, value in context.items()))
    if args.out:
        args.out.write_text(json.dumps({"context": context, "figures": measured}, indent=1, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main()
