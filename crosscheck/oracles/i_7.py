"""Chapter I.7, against torch.optim and torch.nn.utils."""

import torch
from harness import leaf, oracle
from torch import optim
from torch.nn.utils import clip_grad_norm_, clip_grad_value_, parameters_to_vector


def step(optimiser, loss):
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()


def after(method, start, gradients, **settings):
    """Return the weights once an optimiser has been handed each gradient in turn."""
    w = leaf(start)
    optimiser = method([w], **settings)
    for g in gradients:
        step(optimiser, (w * g).sum())
    return w.detach()


def holding(*gradients):
    """Return parameters that have these gradients."""
    parameters = [leaf(torch.zeros_like(g)) for g in gradients]
    for parameter, g in zip(parameters, gradients, strict=True):
        parameter.grad = g.clone()
    return parameters


@oracle("I.7.B01")
def momentum(given):
    w = leaf(given.w0)
    sgd = optim.SGD([w], lr=given.lr, momentum=given.mu)
    sgd.state[w]["momentum_buffer"] = torch.tensor(given.u0)
    found = {}
    for t in (1, 2, 3):
        step(sgd, (w - given.w_star) ** 2)
        u = sgd.state[w]["momentum_buffer"]
        found |= {f"g{t}": w.grad.item(), f"u{t}": u.item(), f"w{t}": w.item()}
    return found


@oracle("I.7.B02")
def rmsprop(given):
    w, v = leaf(given.w0), torch.tensor(given.v0)
    optimiser = optim.RMSprop([w], lr=given.lr, alpha=given.rho, eps=0)
    optimiser.state[w] = {"step": torch.tensor(0.0), "square_avg": v}
    found = {}
    for t in (1, 2):
        before = w.item()
        # Keras has eps under the root. Lend it to PyTorch's average for the length of one step.
        v += given.eps / given.rho
        step(optimiser, w**2 / 2)
        v -= given.eps
        found |= {f"v{t}": v.item(), f"r{t}": (before - w.item()) / given.lr, f"w{t}": w.item()}
    return found


@oracle("I.7.B03")
def adam(given):
    settings = {"lr": given.lr, "betas": (given.beta1, given.beta2), "eps": given.eps}
    w, unit = leaf(given.w0), leaf(0.0)
    optimiser = optim.Adam([w, unit], **settings)
    found = {}
    for t, g in ((1, given.g1), (2, given.g2)):
        before = w.detach().clone()
        step(optimiser, w @ g + unit)
        # Adam does not keep its divisors. They are the moments of a gradient that is always one.
        state, divisors = optimiser.state[w], optimiser.state[unit]
        for name, key in (("m", "exp_avg"), ("v", "exp_avg_sq")):
            found[f"{name}{t}"] = state[key].clone()
            found[f"{name}hat{t}"] = state[key] / divisors[key]
        found |= {f"r{t}": (before - w) / given.lr, f"w{t}": w.detach().clone()}
    return found


@oracle("I.7.B04")
def adamw_against_l2(given):
    settings = {"lr": given.lr, "eps": given.eps}
    w = leaf(given.w0)
    step(optim.Adam([w], **settings), w @ given.g + given.lam / 2 * w.square().sum())
    plain = after(optim.Adam, given.w0, [given.g], **settings)
    adamw = after(optim.AdamW, given.w0, [given.g], weight_decay=given.lam, **settings)
    return {
        "w_plain": plain,
        "g_l2": w.grad,
        "w_l2": w,
        "shrunk": after(optim.AdamW, given.w0, [0.0], weight_decay=given.lam, **settings),
        "w_adamw": adamw,
        "e_l2": w - plain,
        "e_adamw": adamw - plain,
    }


@oracle("I.7.B05")
def clipping(given):
    # PyTorch adds 1e-6 to the norm. Choose units in which that is eps, or is lost in rounding.
    large = 1e-6 / given.eps if given.eps else 2.0**40
    scaled = holding(large * given.dW, large * given.db)
    N = clip_grad_norm_(scaled, large * given.c) / large
    by_norm = [parameter.grad / large for parameter in scaled]
    cut = holding(given.dW, given.db)
    clip_grad_value_(cut, given.c)
    by_value = [parameter.grad for parameter in cut]
    g = parameters_to_vector([given.dW, given.db])
    rows = torch.stack([parameters_to_vector(by_norm), parameters_to_vector(by_value)])
    return {
        "N": N,
        "s": rows[0, 0] / g[0],
        "dW_norm": by_norm[0],
        "db_norm": by_norm[1],
        "dW_value": by_value[0],
        "db_value": by_value[1],
        "lengths": rows.norm(dim=1),
        "cosines": torch.cosine_similarity(rows, g[None]),
    }
