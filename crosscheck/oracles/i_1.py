"""Chapter I.1, against torch.nn.Linear."""

import torch
from harness import linear, oracle
from torch import nn


def loaded(weight, bias):
    """Return a layer that has accepted parameters in PyTorch's own layout."""
    layer = nn.Linear(weight.shape[1], weight.shape[0])
    layer.load_state_dict({"weight": weight, "bias": bias})
    return layer


def count(module):
    return sum(parameter.numel() for parameter in module.parameters())


def stack(*widths):
    """Return three layers, each of which finds its input width for itself."""
    first, second, third = map(nn.LazyLinear, widths)
    return nn.Sequential(first, nn.ReLU(), second, nn.ReLU(), third)


@oracle("I.1.B01")
def forward_pass(given):
    z1 = linear(given.W1, given.b1)(given.x)
    a1 = torch.relu(z1)
    return {"z1": z1, "a1": a1, "yhat": linear(given.W2, given.b2)(a1)[0]}


@oracle("I.1.B02")
def batch_through_a_layer(given):
    layer = linear(given.W, given.b)
    return {
        "XW": linear(given.W)(given.X),
        "B": layer(torch.zeros_like(given.X)),
        "Z": layer(given.X),
    }


@oracle("I.1.B03")
def shapes_and_parameters(given):
    network = stack(given.d1, given.d2, given.d3)
    X = torch.ones(given.n, given.d0)
    found = {}
    for k in (1, 2, 3):
        found[f"Z{k}_shape"] = tuple(network[: 2 * k - 1](X).shape)
        found[f"W{k}_shape"] = tuple(network[2 * k - 2].weight.T.shape)
    return found | {"counts": [count(layer) for layer in network[::2]], "P": count(network)}


@oracle("I.1.B04")
def keras_and_pytorch_layouts(given):
    def keras(x):
        return torch.einsum("i,ij->j", x, given.K) + given.b

    # Row j of the weight is the gradient of output j, so no transpose is written here.
    M = torch.autograd.functional.jacobian(keras, given.x)
    R = given.K.reshape(M.shape)
    return {
        "z": keras(given.x),
        "M": M,
        "u": loaded(M, given.b)(given.x),
        "R": R,
        "v": loaded(R, given.b)(given.x),
    }


@oracle("I.1.B05")
def bias_along_the_wrong_axis(given):
    Z = linear(given.W, given.b)(given.X)
    # The page's program, on tensors.
    table = torch.column_stack([given.W.T, given.b])
    printed = torch.addmm(table[:, 2:], given.X, table[:, :2].T)
    return {"S": printed, "Z": Z, "E": printed - Z, "b_shape": tuple(table[:, 2:].shape)}
