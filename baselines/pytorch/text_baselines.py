"""The other neural models in PyTorch: their definitions, and the peers that they are timed against.

Each takes tokens [batch, position], with 0 as padding, and gives scores [batch, class] as faultsweep does.
With `packed` a model does as little on padding as PyTorch allows. None has dropout.
"""

from typing import Any

import torch
import torch.nn.functional as F
from att_capsule import AttCapsule, PackedAttCapsule, focal_loss, length, masked_norm, route, route_factored, squash
from torch import Tensor, nn


def cross_entropy(scores: Tensor, labels: Tensor, alpha: Tensor | None = None) -> Tensor:
    return F.nll_loss(scores.log(), labels, alpha, reduction="sum") / len(labels)


def margin_loss(lengths: Tensor, labels: Tensor, alpha: Tensor | None = None) -> Tensor:
    truth = F.one_hot(labels, lengths.shape[1]).bool()
    losses = torch.where(truth, F.relu(0.9 - lengths) ** 2, 0.5 * F.relu(lengths - 0.1) ** 2).sum(1)
    return (losses if alpha is None else alpha[labels] * losses).mean()


def loss_of(params: dict[str, Any], scores: Tensor, labels: Tensor, alpha: Tensor) -> Tensor:
    """The loss that a model trains with by default. `alpha` weighs a row by its class."""
    if params["model"] in ("att_capsule", "capsule", "att_cnn", "cnn"):
        return focal_loss(scores, labels, alpha, params["gamma"])
    return (margin_loss if params["model"].endswith("capsnet") else cross_entropy)(scores, labels, alpha)


def max_pool(x: Tensor, live: Tensor) -> Tensor:
    return x.masked_fill(~live[..., None], -torch.inf).max(1).values


def unpacked(rows: Tensor, live: Tensor) -> Tensor:
    return rows.new_zeros(*live.shape, *rows.shape[1:]).index_put((live,), rows)


class Convolution(nn.Module):
    """Each window starts at a word, and reads zeros past the statement's end."""

    def __init__(self, embedding: int, windows: tuple[int, ...], filters: int, packed: bool) -> None:
        super().__init__()
        self.convs = nn.ModuleList(nn.Conv1d(embedding, filters, c, bias=False) for c in windows)
        self.windows, self.packed = windows, packed

    def forward(self, x: Tensor, live: Tensor) -> Tensor:
        """[batch, position, window × filter], or packed [token, window × filter]."""
        if not self.packed:
            return torch.cat([conv(F.pad(x.mT, (0, c - 1))) for c, conv in zip(self.windows, self.convs)], 1).mT
        reach = max(self.windows)
        starts = F.pad(live, (0, reach)).flatten().nonzero()
        rows = F.pad(x, (0, 0, 0, reach)).flatten(0, 1)
        spans = rows.index_select(0, (starts + torch.arange(reach, device=x.device)).flatten()).view(len(starts), -1)
        filters = [conv.weight.mT.flatten(1) for conv in self.convs]
        return torch.cat([F.linear(spans[:, : w.shape[1]], w) for w in filters], 1)


def normalised(norm: nn.BatchNorm1d, m: Tensor, live: Tensor) -> Tensor:
    return F.relu(norm(m) if m.dim() == 2 else masked_norm(norm, m, live))


class CapsuleHead(nn.Module):
    def __init__(
        self, maps: int, features: int, classes: int, capsules: int, dim: int, iterations: int, factored: bool
    ) -> None:
        super().__init__()
        self.norm = nn.BatchNorm1d(maps * features)
        self.primary = nn.ModuleList(nn.Linear(features, capsules * dim) for _ in range(maps))
        self.transform = nn.Parameter(0.1 * torch.randn(maps * capsules, classes, dim, 16))
        self.dim, self.iterations, self.routing = dim, iterations, route_factored if factored else route

    def forward(self, m: Tensor, live: Tensor) -> Tensor:
        maps = normalised(self.norm, m, live).chunk(len(self.primary), -1)
        u = squash(torch.cat([linear(x) for linear, x in zip(self.primary, maps)], -1).unflatten(-1, (-1, self.dim)))
        share = live.to(u.dtype) / live.sum(1, keepdim=True)
        u = (unpacked(u, live) if m.dim() == 2 else u) * share[..., None, None]
        return length(self.routing(u, self.transform, self.iterations))


class Embedded(nn.Module):
    def __init__(self, vocabulary: int, embedding: int) -> None:
        super().__init__()
        self.embed = nn.Embedding(vocabulary, embedding, padding_idx=0)
        self.embed.weight.data *= 0.1


class Cnn(Embedded):
    """`textcnn`, or with `ablation` the batch-normalised `cnn`, whose scores are sigmoids."""

    def __init__(
        self,
        vocabulary: int,
        classes: int,
        packed: bool,
        ablation: bool,
        embedding: int = 300,
        windows: tuple[int, ...] = (3, 4, 5),
        filters: int = 100,
    ) -> None:
        super().__init__(vocabulary, embedding)
        self.convolution = Convolution(embedding, windows, filters, packed)
        self.norm = nn.BatchNorm1d(len(windows) * filters) if ablation else None
        self.bias = None if ablation else nn.Parameter(torch.zeros(len(windows) * filters))
        self.dense = nn.Linear(len(windows) * filters, classes)

    def forward(self, tokens: Tensor) -> Tensor:
        live = tokens > 0
        m = self.convolution(self.embed(tokens), live)
        if self.norm is not None:
            m = normalised(self.norm, m, live)
        pooled = max_pool(unpacked(m, live) if m.dim() == 2 else m, live)
        return self.dense(pooled).sigmoid() if self.bias is None else self.dense(F.relu(pooled + self.bias)).softmax(-1)


class CapsNet(Embedded):
    """`capsnet`, and at ATT-Capsule's sizes `capsule`."""

    def __init__(
        self,
        vocabulary: int,
        classes: int,
        form: str,
        windows: tuple[int, ...] = (3,),
        filters: int = 256,
        capsules: int = 32,
        dim: int = 8,
        iterations: int = 3,
    ) -> None:
        super().__init__(vocabulary, 300)
        self.convolution = Convolution(300, windows, filters, form == "packed")
        self.head = CapsuleHead(len(windows), filters, classes, capsules, dim, iterations, form != "plain")

    def forward(self, tokens: Tensor) -> Tensor:
        return self.head(self.convolution(self.embed(tokens), tokens > 0), tokens > 0)


def att_cnn(vocabulary: int, classes: int, packed: bool, **sizes: object) -> nn.Module:
    class AttCnn(PackedAttCapsule if packed else AttCapsule):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__(vocabulary, classes, **sizes)
            del self.primary, self.transform
            self.dense = nn.Linear(sum(conv.out_channels for conv in self.convs), classes)

        def capsules(self, features: list[Tensor]) -> Tensor:
            return F.relu(torch.cat(features, -1))

        def classify(self, u: Tensor, live: Tensor) -> Tensor:
            return self.dense(max_pool(u, live)).sigmoid()

    return AttCnn()


def k_max(x: Tensor, lengths: Tensor, k: Tensor, most: int) -> Tensor:
    """The k[b] largest of the first lengths[b] values of x [batch, filter, position], in order, and then zeros."""
    x = F.pad(x, (0, max(0, most - x.shape[2])))
    places = torch.arange(x.shape[2], device=x.device)
    chosen = x.masked_fill(places >= lengths[:, None, None], -torch.inf).topk(most).indices
    unwanted = places[:most] >= torch.minimum(k, lengths)[:, None, None]
    return x.gather(2, chosen.masked_fill(unwanted, x.shape[2] - 1).sort().values).masked_fill(unwanted, 0)


class Dcnn(Embedded):
    def __init__(
        self,
        vocabulary: int,
        classes: int,
        embedding: int = 300,
        filters: int = 100,
        windows: tuple[int, int] = (7, 5),
        top_k: int = 4,
    ) -> None:
        super().__init__(vocabulary, embedding)
        self.first = nn.Conv1d(embedding, filters, windows[0], padding=windows[0] - 1, bias=False)
        self.second = nn.Conv1d(filters, filters, windows[1], padding=windows[1] - 1, bias=False)
        self.biases = nn.Parameter(torch.zeros(2, filters, 1))
        self.dense = nn.Linear(top_k * filters, classes)
        self.windows, self.top_k = windows, top_k

    def forward(self, tokens: Tensor) -> Tensor:
        lengths = (tokens > 0).sum(1)
        half, most = ((lengths + 1) // 2).clamp(min=self.top_k), max(self.top_k, (tokens.shape[1] + 1) // 2)
        x = k_max(self.first(self.embed(tokens).mT), lengths + self.windows[0] - 1, half, most)
        x = torch.tanh(x + self.biases[0]) * (torch.arange(most, device=x.device) < half[:, None, None])
        x = k_max(self.second(x), half + self.windows[1] - 1, torch.full_like(half, self.top_k), self.top_k)
        return self.dense(torch.tanh(x + self.biases[1]).mT.flatten(1)).softmax(-1)


def recur(layer: nn.RNNBase, x: Tensor, live: Tensor, packed: bool) -> Tensor:
    if not packed:
        return layer(x)[0]
    rows = nn.utils.rnn.pack_padded_sequence(x, live.sum(1).cpu(), batch_first=True, enforce_sorted=False)
    return nn.utils.rnn.pad_packed_sequence(layer(rows)[0], batch_first=True, total_length=x.shape[1])[0]


class Lstm(Embedded):
    """The second direction reads each statement reversed, so that padding comes last for it too."""

    def __init__(
        self,
        vocabulary: int,
        classes: int,
        packed: bool,
        directions: int,
        embedding: int = 300,
        units: int = 128,
        pooling: str = "max",
    ) -> None:
        super().__init__(vocabulary, embedding)
        self.layers = nn.ModuleList(nn.LSTM(embedding, units, batch_first=True) for _ in range(directions))
        self.dense = nn.Linear(directions * units, classes)
        self.packed, self.pooling = packed, pooling

    def forward(self, tokens: Tensor) -> Tensor:
        live, places = tokens > 0, torch.arange(tokens.shape[1], device=tokens.device)
        last = live.sum(1, keepdim=True) - 1
        orders = (tokens, tokens.gather(1, torch.where(live, last - places, places)))
        states = [recur(layer, self.embed(order), live, self.packed) for layer, order in zip(self.layers, orders)]
        return self.dense(max_pool(torch.cat(states, -1), live if self.pooling == "max" else places == last)).softmax(
            -1
        )


class GruCapsNet(Embedded):
    def __init__(
        self,
        vocabulary: int,
        classes: int,
        form: str,
        embedding: int = 300,
        units: int = 128,
        capsules: int = 32,
        dim: int = 8,
        iterations: int = 3,
    ) -> None:
        super().__init__(vocabulary, embedding)
        self.layers = nn.ModuleList([nn.GRU(embedding, units, batch_first=True)])
        self.head = CapsuleHead(1, units, classes, capsules, dim, iterations, form != "plain")
        self.packed = form == "packed"

    def forward(self, tokens: Tensor) -> Tensor:
        live = tokens > 0
        states = recur(self.layers[0], self.embed(tokens), live, self.packed)
        return self.head(states[live] if self.packed else states, live)


def network(params: dict[str, Any], vocabulary: int, classes: int, form: str) -> nn.Module:
    """The model that `params` names, at faultsweep's default sizes but for those that the papers' sweeps vary."""
    names = {"windows": "windows", "filters": "filters", "routing_iterations": "iterations", "pooling": "pooling"}
    sizes = {ours: params[name] for name, ours in names.items() if name in params}
    packed, routing = form == "packed", route if form == "plain" else route_factored
    as_cnn: dict[str, Any] = {"windows": (3, 4, 5), "filters": 300}
    as_capsule: dict[str, Any] = as_cnn | {"capsules": 10, "dim": 12, "iterations": 4}
    return {
        "att_capsule": lambda: (PackedAttCapsule if packed else AttCapsule)(
            vocabulary, classes, routing=routing, **sizes
        ),
        "capsule": lambda: CapsNet(vocabulary, classes, form, **as_capsule | sizes),
        "att_cnn": lambda: att_cnn(vocabulary, classes, packed, **sizes),
        "cnn": lambda: Cnn(vocabulary, classes, packed, True, **as_cnn | sizes),
        "textcnn": lambda: Cnn(vocabulary, classes, packed, False, **sizes),
        "dcnn": lambda: Dcnn(vocabulary, classes, **sizes),
        "lstm": lambda: Lstm(vocabulary, classes, packed, 1, **sizes),
        "bilstm": lambda: Lstm(vocabulary, classes, packed, 2, **sizes),
        "capsnet": lambda: CapsNet(vocabulary, classes, form, **sizes),
        "gru_capsnet": lambda: GruCapsNet(vocabulary, classes, form, **sizes),
    }[params["model"]]()
