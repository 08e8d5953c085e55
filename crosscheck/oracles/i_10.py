"""Chapter I.10, against PyTorch's losses and optimisers and Transformers' schedule."""

import numpy as np
import torch
from harness import leaf, oracle
from sklearn.utils.class_weight import compute_class_weight
from torch import optim
from torch.nn.functional import cross_entropy, mse_loss, one_hot
from transformers import get_cosine_schedule_with_warmup


def descend(w0, lr, losses):
    """Return the gradient that these losses accumulate, and the weight after one step."""
    w = leaf(w0)
    for loss in losses:
        loss(w).backward()
    optim.SGD([w], lr=lr).step()
    return w.grad, w.detach()


def scheduled(schedule, peak, steps, w0=1.0):
    """Return each step's rate, and the weight after it, in descent on the weight's square."""
    w = leaf(w0)
    optimiser = optim.SGD([w], lr=peak)
    scheduler = schedule(optimiser)
    rates, path = [], []
    for _ in range(steps):
        rates.append(optimiser.param_groups[0]["lr"])
        optimiser.zero_grad()
        w.square().backward()
        optimiser.step()
        scheduler.step()
        path.append(w.item())
    return rates, path


def newton_schulz(matrix, steps=1, coefficients=(1.5, -0.5, 0), eps=0.0):
    """Iterate on the singular values, with none of the iteration's own matrix products."""
    left, values, right = torch.linalg.svd(matrix, full_matrices=False)
    values = values / (values.norm() + eps)
    a, b, c = coefficients
    for _ in range(steps):
        values = a * values + b * values**3 + c * values**5
    return left * values @ right


@oracle("I.10.B01")
def class_weights(given):
    classes = np.arange(len(given.counts))
    training = classes.repeat(given.counts.numpy())
    balanced = torch.tensor(compute_class_weight("balanced", classes=classes, y=training))
    c = balanced / balanced.min()
    Z = leaf(given.P.log())
    labels = given.y - 1
    L = cross_entropy(Z, labels, weight=c)
    L.backward()
    losses = cross_entropy(Z, labels, reduction="none")
    return {"c": c, "column_losses": losses[:, None], "L": L, "dz": Z.grad[1]}


@oracle("I.10.B02")
def label_smoothing(given):
    label = torch.tensor(given.true_class - 1)

    def loss(logits):
        return cross_entropy(logits, label, label_smoothing=given.alpha)

    slope = torch.func.grad(loss)
    z = given.z.double()
    low, high = 0.0, 20.0
    for _ in range(50):  # Bisect for the gap at which the true logit's slope changes sign.
        gap = (low + high) / 2
        rising = slope(gap * one_hot(label, len(z)).double())[label] > 0
        low, high = (low, gap) if rising else (gap, high)
    p, dz = z.softmax(0), slope(z)
    return {"target": p - dz, "p": p, "L": loss(z), "dz": dz, "gap": gap}


@oracle("I.10.B03")
def accumulation(given):
    dw, w1 = descend(given.w0, given.lr, [lambda w: mse_loss(w * given.x, given.y)])
    parts = list(zip(given.x.split(given.size), given.y.split(given.size), strict=True))
    losses = [lambda w, x=x, y=y: mse_loss(w * x, y) / len(parts) for x, y in parts]
    grad, w1_loop = descend(given.w0, given.lr, losses)
    return {"dw": dw, "w1": w1, "grad": grad, "w1_loop": w1_loop}


@oracle("I.10.B04")
def warm_up_and_decay(given):
    rates, path = scheduled(
        lambda optimiser: get_cosine_schedule_with_warmup(optimiser, given.warm, given.total),
        given.peak,
        given.total,
        given.w0,
    )
    return {
        "early": rates[:3],
        "w3": path[2],
        "lr_later": rates[given.later - 1],
        "lr_last": rates[-1],
    }


@oracle("I.10.B05")
def muon(given):
    """PyTorch's Muon iterates in bfloat16, so it is compared in a claim, and more loosely."""
    W = leaf(given.W)
    W.grad = given.G.clone()
    momentum = optim.SGD([W], lr=0, momentum=given.mu)
    momentum.state[W]["momentum_buffer"] = given.U.clone()
    momentum.step()
    U = momentum.state[W]["momentum_buffer"]
    left, values, _ = torch.linalg.svd(U, full_matrices=False)
    Q = newton_schulz(U, eps=given.eps)
    return {
        "U_new": U,
        "norm": values.norm(),
        "A": left * (values / (values.norm() + given.eps)) ** 2 @ left.T,
        "Q_new": Q,
        "W_new": given.W - given.lr * Q,
    }
