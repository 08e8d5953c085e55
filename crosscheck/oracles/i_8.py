"""Chapter I.8, against autograd, torch.nn.init, torch.nn.Dropout and torch.optim.SGD."""

from unittest import mock

import torch
from harness import leaf, linear, oracle
from torch import nn


def half_squared_error(prediction, target):
    target = torch.as_tensor(target, dtype=torch.float64).expand_as(prediction)
    return nn.functional.mse_loss(prediction, target, reduction="sum") / 2


def draws(method, action):
    """Return the arguments that `action` passes to a tensor's random `method`, call by call."""
    with mock.patch.object(torch.Tensor, method) as draw:
        action()
    return [call.args for call in draw.call_args_list]


def dropout_with(mask, p, inputs):
    """Apply PyTorch's own dropout, under the first seed that draws the given mask."""
    layer = nn.Dropout(p)
    with torch.random.fork_rng():
        for seed in range(10_000):
            torch.default_generator.manual_seed(seed)
            outputs = layer(inputs)
            if torch.equal(outputs != 0, mask.bool()):
                return outputs
    raise AssertionError("no seed draws this mask")


@oracle("I.8.B01")
def equal_weights(given):
    first, second = linear(given.W1), linear(given.W2)
    z = first(given.x)
    z.retain_grad()
    a = torch.relu(z)
    yhat = second(a)
    half_squared_error(yhat, given.y).backward()
    torch.optim.SGD([first.weight, second.weight], given.lr).step()
    return {
        "a": a,
        "yhat": yhat[0],
        "dW2": second.weight.grad.T,
        "dz": z.grad,
        "dW1": first.weight.grad.T,
        "W1_new": first.weight.T,
        "W2_new": second.weight.T,
        "a_new": torch.relu(first(given.x)),
    }


@oracle("I.8.B02")
def variance_through_a_layer(given):
    signs = torch.cartesian_prod(*[torch.tensor([1.0, -1.0])] * len(given.x))

    def cases(c):
        return linear(c * signs.T)(given.x)

    def mean_square(values):
        return nn.functional.mse_loss(values, torch.zeros_like(values))

    weight = torch.empty(given.d_out, len(given.x))
    ((_, c_glorot),) = draws("normal_", lambda: nn.init.xavier_normal_(weight))
    ((_, c_he),) = draws("normal_", lambda: nn.init.kaiming_normal_(weight, nonlinearity="relu"))
    z = cases(given.c)
    return {
        "q_x": mean_square(given.x),
        "z": z.view(2, -1),
        "var_z": z.var(correction=0),
        "q_a": mean_square(z.relu()),
        "v_glorot": c_glorot**2,
        "q_glorot": mean_square(cases(c_glorot).relu()),
        "v_he": c_he**2,
        "c_he": c_he,
    }


@oracle("I.8.B03")
def gradients_and_depth(given):
    def chain(w, b, depth):
        layers = [linear(torch.tensor([[w]]), b) for _ in range(depth)]
        a = [leaf([given.a0])]
        for layer in layers:
            a.append(torch.sigmoid(layer(a[-1])))
            a[-1].retain_grad()
        a[-1].backward(torch.tensor([given.da_out]))
        dw = torch.cat([layer.weight.grad[0] for layer in layers])
        return torch.cat(a[1:]), (a[0].grad / a[1].grad)[0], dw

    found = {}
    for name, w in ("A", given.wA), ("B", given.wB):
        b = -w / 2
        found[f"a{name}"], found[f"f{name}"], found[f"dw{name}"] = chain(w, b, given.depth)
        *_, dw = chain(w, b, given.deep)
        found[f"ratio{name}"] = dw[0] / dw[-1]

    # Bisect for the weight at which the two ends of the chain get the same gradient.
    def bias(w):
        return (torch.logit(found["aA"][0]) - w * given.a0).item()

    low, high = float(given.wA), float(given.wB)
    for _ in range(45):
        w = (low + high) / 2
        *_, dw = chain(w, bias(w), given.depth)
        low, high = (w, high) if dw[0] < dw[-1] else (low, w)
    return found | {"w_level": w, "b_level": bias(w)}


@oracle("I.8.B04")
def dropout(given):
    A, layer = leaf(given.A), linear(given.W)
    D = dropout_with(given.M, given.p, A)
    D.retain_grad()
    Yhat = layer(D)
    half_squared_error(Yhat, given.Y).backward()
    return {
        "D": D,
        "Yhat": Yhat,
        "dW": layer.weight.grad.T,
        "dD": D.grad,
        "dA": A.grad,
        "Yeval": layer(nn.Dropout(given.p).eval()(A)),
    }


@oracle("I.8.B05")
def weight_decay(given):
    def descend(steps, lam, x=given.x):
        w = leaf(given.w0)
        optimiser = torch.optim.SGD([w], given.lr, weight_decay=lam)
        for _ in range(steps):
            optimiser.zero_grad()
            half_squared_error(x @ w, given.y).backward()
            optimiser.step()
        return w

    def misread(w):
        inputs = torch.cartesian_prod(*(torch.stack([x - 1, x + 1]) for x in given.x.double()))
        return nn.functional.mse_loss(inputs @ w, torch.full((len(inputs),), float(given.y)))

    w_rest, w_free = descend(400, given.lam), descend(400, 0.0)
    penalty = given.lam * half_squared_error(given.w0, 0.0)
    return {
        "J0": half_squared_error(given.x @ given.w0, given.y) + penalty,
        # A zero input gives the loss no gradient, which leaves the decay alone.
        "shrink": descend(1, given.lam, 0 * given.x)[0] / given.w0[0],
        "w1": descend(1, given.lam),
        "w2": descend(2, given.lam),
        "r_rest": given.x @ w_rest - given.y,
        "w_rest": w_rest,
        "w_free": w_free,
        "q_free": misread(w_free),
        "q_rest": misread(w_rest),
    }
