"""Time the PyTorch peers on a table with `label` and `split` columns; print one JSON object.

time_peers.py text rail_accidents.csv --form packed
time_peers.py routing --batch 64 --positions 32 --form compiled
time_peers.py colony steel_bumps.csv --nodes 15
"""

import argparse
import ctypes
import json
import statistics
import time
from collections.abc import Callable

import torch
from abc_oselm import Problem, scaled, search
from att_capsule import route, route_factored
from tables import padded, read_parts, word_ids
from text_baselines import loss_of, network


def seconds(work: Callable[[], object], args: argparse.Namespace) -> float:
    """Median wall time of `work`, after a warm-up that absorbs any compilation."""
    times = []
    for _ in range(args.warmup + args.repeats):
        start = time.perf_counter()
        work()
        if args.device != "cpu":
            torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times[args.warmup :])


def compiled(function: Callable, args: argparse.Namespace) -> Callable:
    if args.form != "compiled":
        return function
    return torch.compile(function, mode=None if args.device == "cpu" else "reduce-overhead")


def text(args: argparse.Namespace) -> dict[str, float]:
    part = read_parts(args.file)["train"]
    words = part.words(args.max_tokens)
    ids = word_ids(words)
    tokens, labels = torch.tensor(padded(words, ids)), torch.tensor(part.labels)
    rows, width = tokens.shape
    batches = []
    for batch in torch.randperm(rows).split(args.batch)[: min(args.steps, rows // args.batch)]:
        longest = width if args.form == "compiled" else int((tokens[batch] > 0).sum(1).max())
        batches.append((tokens[batch, :longest].to(args.device), labels[batch].to(args.device)))

    params = {"model": args.model, "gamma": 3.0}
    model = network(params, len(ids) + 2, part.classes, args.form).to(args.device)
    optimizer = torch.optim.Adam(model.parameters(), 1e-3, fused=True)
    alpha = torch.ones(part.classes, device=args.device)

    def forward(x: torch.Tensor) -> torch.Tensor:
        with torch.autocast(args.device, torch.bfloat16, enabled=args.precision == "bf16"):
            return model(x).float()

    loss = compiled(lambda x, y: loss_of(params, forward(x), y, alpha), args)

    def train() -> None:
        for x, y in batches:
            optimizer.zero_grad()
            loss(x, y).backward()
            optimizer.step()

    rate = len(batches) * args.batch / seconds(train, args)
    model.eval()
    predict = compiled(forward, args)
    singles = [x[None] if args.form == "compiled" else x[x > 0][None] for x in batches[0][0]]
    with torch.no_grad():
        latency = seconds(lambda: [predict(x).argmax().item() for x in singles], args) / len(singles)
    return {"train_samples_per_s": rate, "single_row_latency_us": latency * 1e6}


def routing(args: argparse.Namespace) -> dict[str, float]:
    u = (0.01 * torch.randn(args.batch, args.positions, 30, 12, device=args.device)).requires_grad_()
    transform = (0.1 * torch.randn(30, 21, 12, 16, device=args.device)).requires_grad_()
    run = compiled(route if args.form == "plain" else route_factored, args)

    def both_ways() -> None:
        torch.autograd.grad(run(u, transform, args.iterations).square().sum(), (u, transform))

    return {"forward_backward_us": seconds(both_ways, args) * 1e6}


def colony(args: argparse.Namespace) -> dict[str, float]:
    part = read_parts(args.file)["train"]
    x = torch.tensor(part.features(), dtype=torch.float64)
    problem = Problem(scaled(x, x).to(args.device), torch.tensor(part.labels).to(args.device), part.classes)

    shape = (args.candidates, x.shape[1] + 1, args.nodes)
    candidates = 2 * torch.rand(shape, dtype=torch.float64, device=args.device) - 1
    searching = seconds(lambda: search(problem, args.nodes, args.sources, args.cycles, 100), args)
    return {
        "search_evaluations_per_s": args.sources * (1 + 2 * args.cycles) / searching,
        "scoring_evaluations_per_s": args.candidates / seconds(lambda: problem.cost(candidates), args),
    }


def keep_freed_memory() -> None:
    """By default glibc hands large blocks back, and the page faults slow PyTorch by up to 2.5 times."""
    trim_threshold, mmap_max = -1, -4
    libc = ctypes.CDLL(None)
    libc.mallopt(trim_threshold, 2**31 - 1)
    libc.mallopt(mmap_max, 0)


def main() -> None:
    jobs = {"text": text, "routing": routing, "colony": colony}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("file", nargs="?")
    parser.add_argument("--model", default="att_capsule")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--form", choices=["plain", "compiled", "packed"], default="plain")
    parser.add_argument("--precision", choices=["fp32", "tf32", "bf16"], default="fp32")
    counts = dict(threads=torch.get_num_threads(), warmup=2, repeats=5, batch=64, steps=8, max_tokens=64)
    counts |= dict(positions=32, iterations=4, nodes=15, sources=50, cycles=20, candidates=50)
    for name, default in counts.items():
        parser.add_argument("--" + name.replace("_", "-"), type=int, default=default)
    args = parser.parse_args()

    keep_freed_memory()
    torch.manual_seed(0)
    torch.set_num_threads(args.threads)
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = args.precision == "tf32"
    print(json.dumps({"torch": torch.__version__, **jobs[args.job](args)}))


if __name__ == "__main__":
    main()
