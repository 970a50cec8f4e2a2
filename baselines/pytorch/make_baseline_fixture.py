"""Print the fixture that holds faultsweep's other networks to the PyTorch ones, and so to nn.LSTM and nn.GRU.

    python baselines/pytorch/make_baseline_fixture.py > tests/fixtures/baselines.json

It has one batch's loss and gradients for a tiny model of each kind, in float64, laid out as faultsweep does.
"""

import json
from collections.abc import Callable

import torch
import torch.nn.functional as F
from att_capsule import focal_loss
from make_fixture import gradient, padded
from text_baselines import Cnn, Dcnn, GruCapsNet, Lstm, cross_entropy, margin_loss
from torch import Tensor, nn

# No window repeats within a statement, since PyTorch's topk does not say which of two equal values it takes.
STATEMENTS = [[1, 2, 3, 2, 0, 5, 4, 7, 6], [4], [6, 1], [3, 3, 7, 0]]
LABELS = [0, 1, 2, 1]
WORDS, CLASSES, DIM = 8, 3, 4


def laid_out(model: nn.Module, part: Callable[[Tensor], Tensor]) -> dict[str, list[float]]:
    theirs = {name: part(tensor) for name, tensor in model.named_parameters()}
    ours = {"embedding": theirs["embed.weight"][1:]}
    # [filter, dim, tap] -> [dim, tap × filter]
    filters = [w.permute(1, 2, 0).flatten(1) for name, w in theirs.items() if name.startswith(("convolution", "first"))]
    if filters:
        ours["projection"] = torch.cat(filters, 1)
    if "dense.weight" in theirs:
        ours |= {"dense": theirs["dense.weight"].T, "dense_bias": theirs["dense.bias"]}
    if "bias" in theirs:
        ours["convolution_bias"] = theirs["bias"]
    if "biases" in theirs:
        ours |= {
            "first_bias": theirs["biases"][0],
            "second_bias": theirs["biases"][1],
            "second_convolution": theirs["second.weight"].permute(2, 1, 0),
        }
    for norm in ("norm", "head.norm"):
        if f"{norm}.weight" in theirs:
            ours["norm_affine"] = torch.cat([theirs[f"{norm}.weight"], theirs[f"{norm}.bias"]])
    for layer, name in enumerate(("recurrent", "reversed")):
        if f"layers.{layer}.weight_ih_l0" in theirs:
            input_weights, hidden, *biases = (
                theirs[f"layers.{layer}.{kind}_l0"] for kind in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
            )
            ours |= {f"{name}_input": input_weights, f"{name}_hidden": hidden, f"{name}_biases": torch.cat(biases)}
    if "head.transform" in theirs:
        transform = theirs["head.transform"].permute(1, 3, 2, 0)  # The types of one group, padded to 16 lanes.
        ours["transform"] = F.pad(transform, (0, 16 - transform.shape[-1]))
        ours |= {"primary": theirs["head.primary.0.weight"].T, "primary_bias": theirs["head.primary.0.bias"]}
    return {name: [float(f"{x:.8g}") if x else 0 for x in tensor.flatten().tolist()] for name, tensor in ours.items()}


def case(name: str, model: nn.Module, loss_of: Callable[[Tensor, Tensor], Tensor], **params: object) -> str:
    model.double()
    for tensor in model.parameters():
        tensor.data += 0.4 * torch.randn_like(tensor)
    model.embed.weight.data[0] = 0
    loss = loss_of(model(padded(STATEMENTS)), torch.tensor(LABELS))
    loss.backward()
    params |= {"model": name, "embedding_dim": DIM, "dropout": 0, "feature_dropout": 0}
    return json.dumps(
        {
            "params": params,
            "loss": loss.item(),
            "weights": laid_out(model, Tensor.detach),
            "gradients": laid_out(model, gradient),
        }
    )


def main() -> None:
    torch.manual_seed(0)
    sizes = (WORDS + 1, CLASSES)
    cases = [
        case("textcnn", Cnn(*sizes, False, False, DIM, (2, 3), 3), cross_entropy, windows=[2, 3], filters=3),
        case(
            "cnn",
            Cnn(*sizes, True, True, DIM, (2, 3), 3),
            lambda scores, labels: focal_loss(scores, labels, torch.ones(CLASSES), 3),
            windows=[2, 3],
            filters=3,
        ),
        case(
            "dcnn", Dcnn(*sizes, DIM, 3, (3, 2), 2), cross_entropy, filters=3, first_window=3, second_window=2, top_k=2
        ),
        case("lstm", Lstm(*sizes, False, 1, DIM, 3, "last"), cross_entropy, hidden_units=3, pooling="last"),
        case("bilstm", Lstm(*sizes, True, 2, DIM, 3, "max"), cross_entropy, hidden_units=3, pooling="max"),
        case("bilstm", Lstm(*sizes, False, 2, DIM, 2, "last"), cross_entropy, hidden_units=2, pooling="last"),
        case(
            "gru_capsnet",
            GruCapsNet(*sizes, "plain", DIM, 3, 2, 2),
            margin_loss,
            hidden_units=3,
            capsules=2,
            capsule_dim=2,
        ),
    ]
    print(f'{{"statements": {STATEMENTS}, "labels": {LABELS}, "cases": [\n' + ",\n".join(cases) + "\n]}")


if __name__ == "__main__":
    main()
