#!/usr/bin/env python3
"""Test and time this build on a GPU, in under ten minutes, and write one JSON file.

It runs from a checkout or from the bundle. The peers need PyTorch in the Python that runs it, and cuBLAS and cuDNN are
taken from PyTorch's packages if the system has none. It exits with 1 unless every step ran and passed.
"""

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SANITIZERS = ("memcheck", "racecheck", "initcheck", "synccheck")


@dataclass
class Step:
    name: str
    command: list[object]
    share: float  # Of the time that is left, against the later steps' shares.
    result: Path | None = None  # JSON that it writes.


def found(*places: str) -> Path:
    return next((ROOT / place for place in places if (ROOT / place).exists()), ROOT / places[-1])


def steps(args: argparse.Namespace, scratch: Path) -> list[Step]:
    program = found("bin/faultsweep", "build/faultsweep")
    tests = found("bin/faultsweep_gpu_tests", "build/tests/faultsweep_gpu_tests")
    device = ["--device", args.device]
    table = ["--data", Path(args.data) / "steel_bumps.csv"] if args.data else []

    def sweep(name: str, spec: str, *flags: object) -> Step:
        return Step(name, [program, "run", spec, "--out", scratch / name, *flags], 1, scratch / name / "summary.json")

    def peers(group: str, share: float) -> Step:
        out = scratch / f"{group}.json"
        flags = [
            *device,
            "--program",
            program,
            "--only",
            group,
            "--out",
            out,
            *(["--data", args.data] if args.data else []),
        ]
        return Step(f"peers_{group}", [sys.executable, ROOT / "baselines/pytorch/compare.py", *flags], share, out)

    sanitizer = ["compute-sanitizer", "--error-exitcode=1", "--target-processes=all"]
    bench = scratch / "bench.json"
    brief = ["--set", "seeds=[0,1,2]", "--set", "params.epochs=2"]
    return [
        Step("gpu", ["nvidia-smi", "--query-gpu=name,driver_version,memory.total", "--format=csv"], 0.2),
        Step("check", [program, "check", *device], 1),
        Step("tests", [tests, "--gtest_filter=On/*", "--gtest_brief=1"], 2),
        sweep("second_paper", "abc_oselm", *device, *table),
        sweep("models", "nightly", *device, *brief),
        sweep("models_again", "nightly", *device, *brief),
        Step(
            "reproducible",
            [program, "compare", scratch / "models", scratch / "models_again", "--scores-only", "--score-drop=0"],
            0.2,
        ),
        sweep("models_on_cpu", "nightly", "--device", "cpu", *brief),
        Step("like_the_cpu", [program, "compare", scratch / "models_on_cpu", scratch / "models", "--scores-only"], 0.2),
        *(Step(tool, [*sanitizer, f"--tool={tool}", program, "check", *device], 1.2) for tool in SANITIZERS),
        Step("bench", [program, "bench", *device, "--benchmark_min_time=0.02", f"--benchmark_out={bench}"], 2.5, bench),
        peers("routing", 2),
        peers("colony", 2),
        peers("text", 6),
    ]


def run(step: Step, seconds: float, environment: dict[str, str]) -> dict[str, object]:
    command = list(map(str, step.command))
    if not shutil.which(command[0], path=environment["PATH"]):
        return {"status": "skipped", "output": f"there is no {command[0]}"}
    start = time.monotonic()
    child = subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=environment,
        start_new_session=True,
        errors="replace",
    )
    try:
        output = child.communicate(timeout=seconds)[0]
        status = "failed" if child.returncode != 0 else "skipped" if "[  SKIPPED ]" in output else "passed"
    except subprocess.TimeoutExpired:
        os.killpg(child.pid, signal.SIGKILL)
        output, status = child.communicate()[0], "out of time"
    report: dict[str, object] = {
        "status": status,
        "seconds": round(time.monotonic() - start, 2),
        "output": output[-8000:],
    }
    if step.result and step.result.is_file() and status != "out of time":
        report["result"] = json.loads(step.result.read_text() or "null")
    return report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--out", type=Path, default=Path("gpu-report.json"))
    parser.add_argument("--data", default=os.environ.get("FAULTSWEEP_DATA"), help="a folder of public tables")
    parser.add_argument("--seconds", type=float, default=570, help="for all the steps together")
    parser.add_argument("--only", nargs="+", metavar="STEP", help="some steps, by their names in the report")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda", help="cpu only tries this script out")
    args = parser.parse_args()

    libraries = [
        os.environ.get("LD_LIBRARY_PATH", ""),
        *map(str, Path(sysconfig.get_path("purelib")).glob("nvidia/*/lib")),
    ]
    environment = os.environ | {
        "LD_LIBRARY_PATH": ":".join(filter(None, libraries)),
        "PATH": f"{ROOT / 'bin'}:{os.environ['PATH']}",
    }
    end = time.monotonic() + args.seconds
    reports: dict[str, dict[str, object]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        left = [step for step in steps(args, Path(scratch)) if not args.only or step.name in args.only]
        if args.only and len(left) < len(set(args.only)):
            parser.error("the steps are " + ", ".join(step.name for step in steps(args, Path(scratch))))
        for place, step in enumerate(left):
            # Up to twice its share, since most steps need far less than theirs.
            share = min(1, 2 * step.share / sum(later.share for later in left[place:]))
            reports[step.name] = run(step, max(1, share * (end - time.monotonic())), environment)
            print(f"{step.name}: {reports[step.name]['status']}", flush=True)
            args.out.write_text(json.dumps({"device": args.device, "steps": reports}, ensure_ascii=False) + "\n")
    print(args.out)
    sys.exit(any(report["status"] != "passed" for report in reports.values()))


if __name__ == "__main__":
    main()
