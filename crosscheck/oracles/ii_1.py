"""Chapter II.1, against PyTorch's batch_norm, layer_norm, rms_norm and autograd."""

import torch
from harness import leaf, linear, oracle
from torch import nn
from torch.nn import functional as F

TINY = 1e-30  # In place of an epsilon of zero.


@oracle("II.1.B01")
def batchnorm(given):
    X, gamma, beta, eps = given.X, given.gamma, given.beta, given.eps
    v, mu = torch.var_mean(X, dim=0, correction=0)
    mean, variance = given.mu_run.clone(), given.v_run.clone()
    # In training mode, this call updates the two running estimates in place.
    Z = F.batch_norm(X, mean, variance, gamma, beta, training=True, momentum=given.alpha, eps=eps)
    return {
        "mu": mu,
        "v": v,
        "Xhat": F.batch_norm(X, None, None, training=True, eps=eps),
        "Z": Z,
        "mu_new": mean,
        "v_new": variance,
        "z_eval": F.batch_norm(X[:1], mean, variance, gamma, beta, training=False, eps=eps)[0],
    }


@oracle("II.1.B02")
def layernorm(given):
    x, eps = given.x, given.eps
    _, mu, reciprocal = torch.native_layer_norm(x, x.shape, None, None, eps)
    xhat = F.layer_norm(x, x.shape, eps=eps)
    return {
        "mu": mu[0],
        "delta": xhat / reciprocal,
        "v": x.var(correction=0),
        "s": 1 / reciprocal[0],
        "xhat": xhat,
        "v_home": x.var(),
        "xhat_home": (x - x.mean()) * torch.rsqrt(x.var() + eps),
    }


@oracle("II.1.B03")
def rmsnorm(given):
    X, eps = given.X, given.eps
    Xhat = F.rms_norm(X, X.shape[1:], eps=eps)
    s = X.norm(dim=1, keepdim=True) / Xhat.norm(dim=1, keepdim=True)
    return {
        "q": s**2 - eps,
        "s": s,
        "Xhat": Xhat,
        "Z": F.rms_norm(X, X.shape[1:], given.gamma, eps),
        "v": X[0].var(correction=0),
        "xhat_layer": F.layer_norm(X[0], X.shape[1:], eps=eps),
    }


@oracle("II.1.B04")
def layernorm_backward(given):
    x, gamma, beta = map(leaf, (given.x, given.gamma, given.beta))
    F.layer_norm(x, x.shape, gamma, beta, given.eps).backward(given.dz)

    # The fused layer hides its inner gradients, so cut the graph at the mean and the divisor.
    normalised, mean, reciprocal = torch.native_layer_norm(given.x, x.shape, None, None, given.eps)
    mu, s = leaf(mean[0]), leaf(1 / reciprocal[0])
    xhat = (given.x - mu) / s
    g, dmu, ds = torch.autograd.grad(given.gamma * xhat + given.beta, (xhat, mu, s), given.dz)
    return {
        "s": s,
        "xhat": normalised,
        "dbeta": beta.grad,
        "dgamma": gamma.grad,
        "g": g,
        "dmu": dmu,
        "ds": ds,
        "dx": x.grad,
    }


@oracle("II.1.B05")
def residual_gradient(given):
    first, second = (nn.Sequential(linear(W), nn.ReLU()) for W in (given.W1, given.W2))
    x = leaf(given.x)
    h1 = x + first(x)
    h2 = h1 + second(h1)
    loss = F.mse_loss(h2, given.y, reduction="sum") / 2
    dh2, dh1, dx, dweight = torch.autograd.grad(loss, (h2, h1, x, first[0].weight))

    # A detached skip carries its value forward and no gradient back.
    cut = x.detach() + first(x)
    (deep,) = torch.autograd.grad(cut.detach() + second(cut), x, dh2)
    return {"h1": h1, "h2": h2, "dh2": dh2, "dh1": dh1, "dx": dx, "dW1": dweight.T, "deep": deep}


@oracle("II.1.B06")
def batchnorm_backward(given):
    X, gamma, beta = map(leaf, (given.X, given.gamma, torch.zeros(len(given.gamma))))
    F.batch_norm(X, None, None, gamma, beta, training=True, eps=given.eps + TINY).backward(given.dZ)
    return {"dbeta": beta.grad, "dgamma": gamma.grad, "dX": X.grad}


@oracle("II.1.B07")
def saved_layer(given):
    saved = {
        "weight": given.gamma,
        "bias": given.beta,
        "running_mean": given.mu_run,
        "running_var": given.v_run,
    }
    faulty, mended = (nn.BatchNorm1d(len(given.gamma), eps=given.eps + TINY) for _ in range(2))
    for layer in faulty, mended:
        layer.load_state_dict(saved)
    with torch.no_grad():
        return {"Z_code": faulty(given.X.double()), "Z": mended.eval()(given.X.double())}
