"""One trial of a text model as it is done without faultsweep, from faultsweep's parameters."""

import argparse
import copy
import functools
from typing import Any

import torch
import torch.nn.functional as F
from tables import Part, padded, word_ids
from text_baselines import loss_of, network
from time_peers import compiled
from time_preparation import word2vec
from torch import Tensor, nn

# From a part's name to its macro F1.
Scores = dict[str, float]


def macro_f1(predicted: Tensor, part: Part) -> float:
    truth, predicted = torch.tensor(part.labels), predicted.cpu()
    both = torch.cat([truth, predicted]).bincount(minlength=part.classes)
    hits = truth[truth == predicted].bincount(minlength=part.classes)
    return (2 * hits / both)[both > 0].mean().item()


def trimmed(tokens: Tensor) -> Tensor:
    return tokens[:, : int((tokens > 0).sum(1).max())]


class NeuralTrials:
    """The trials share their tokens and word vectors. What the first paper's sweep leaves alone is at its default."""

    def __init__(self, parts: dict[str, Part], args: argparse.Namespace) -> None:
        self.parts, self.args = parts, args
        words = {name: part.words(512) for name, part in parts.items()}
        self.ids = word_ids(words["train"])
        self.tokens = {name: torch.tensor(padded(lines, self.ids), device=args.device) for name, lines in words.items()}
        self.labels = torch.tensor(parts["train"].labels, device=args.device)
        self.sizes = self.labels.bincount(minlength=parts["train"].classes)
        self.vectors = functools.cache(lambda seed: torch.tensor(word2vec(words["train"], seed, 1)[list(self.ids)]))

    def order(self, balance: float) -> Tensor:
        if balance == 0:
            return torch.randperm(len(self.labels), device=self.args.device)
        return torch.multinomial(self.sizes[self.labels] ** -balance, len(self.labels), replacement=True)

    @torch.no_grad()
    def score(self, model: nn.Module, name: str) -> float:
        by_length = (self.tokens[name] > 0).sum(1).argsort()
        scores = torch.cat([model.eval()(trimmed(x)) for x in self.tokens[name][by_length].split(128)])
        return macro_f1(scores.argmax(1)[by_length.argsort()], self.parts[name])

    def __call__(self, params: dict[str, Any], seed: int, epochs: int) -> Scores:
        torch.manual_seed(seed)
        model = network(params, len(self.ids) + 2, len(self.sizes), self.args.form)
        model.embed.weight.data[2:] = self.vectors(seed)
        model.embed.register_forward_hook(lambda layer, _, x: F.dropout(x, params["dropout"], layer.training))
        if share := params.get("feature_dropout"):
            model.dense.register_forward_pre_hook(lambda layer, x: F.dropout(x[0], share, layer.training))
        forward = compiled(model.to(self.args.device), self.args)
        alpha = torch.where(self.sizes == self.sizes.max(), params["sigma2"], 1.0)
        optimizer = torch.optim.Adam(model.parameters(), params["learning_rate"], fused=True)
        best, kept = -1.0, {}
        for _ in range(epochs):
            model.train()
            for rows in self.order(params["balance"]).split(params["batch_size"]):
                x = self.tokens["train"][rows]
                x = x if self.args.form == "compiled" else trimmed(x)
                x = x.masked_fill((torch.rand_like(x, dtype=torch.float) < params["word_dropout"]) & (x > 0), 1)
                optimizer.zero_grad()
                loss_of(params, forward(x), self.labels[rows], alpha).backward()
                optimizer.step()
            if (validation := self.score(model, "validation")) > best:
                best, kept = validation, copy.deepcopy(model.state_dict())
        model.load_state_dict(kept)
        return {"train": self.score(model, "train"), "validation": best, "test": self.score(model, "test")}
