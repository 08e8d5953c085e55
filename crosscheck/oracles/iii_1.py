"""Chapter III.1, against PyTorch's losses and distributions, SciPy and two libraries of metrics."""

import math
import warnings

import torch
from harness import leaf, oracle
from scipy.stats import binned_statistic, entropy, norm
from sklearn.calibration import calibration_curve
from torch.distributions import Categorical, kl_divergence
from torch.nn import functional as F
from torchmetrics.functional.classification import binary_calibration_error


@oracle("III.1.B01")
def gaussian_likelihood(given):
    mu = leaf(given.mu)
    L = torch.nn.GaussianNLLLoss(full=True)(mu, given.y, torch.full_like(mu, given.sigma**2))
    L.backward()
    _, best = norm.fit((given.y - given.mu).numpy(), floc=0)
    return {"mse": F.mse_loss(mu, given.y), "L": L, "dmu": mu.grad, "sigma_best": best}


@oracle("III.1.B02")
def entropy_and_cross_entropy(given):
    H = entropy(given.p.numpy(), base=2)
    return {
        "s": -Categorical(given.q).log_prob(torch.arange(4)) / math.log(2),
        "cross": H + entropy(given.p.numpy(), given.q.numpy(), base=2),
        "H": H,
        "nats": F.cross_entropy(given.q.log(), given.p),
    }


@oracle("III.1.B03")
def both_ways(given):
    p, q = Categorical(given.p), Categorical(given.q)
    with warnings.catch_warnings(
        action="ignore"
    ):  # It warns of the default that the page is about.
        call = F.kl_div(p.logits, q.probs)
    return {
        "r": p.logits - q.logits,
        "forward": kl_divergence(p, q),
        "reverse": entropy(given.q.numpy(), given.p.numpy()),
        "call": call,
    }


@oracle("III.1.B04")
def distillation(given):
    z = leaf(given.z)
    teacher, student = Categorical(logits=given.v / given.T), Categorical(logits=z / given.T)
    L = given.T**2 * F.kl_div(student.logits, teacher.probs, reduction="sum")
    L.backward()
    return {"p": teacher.probs, "q": student.probs, "L": L, "dz": z.grad}


@oracle("III.1.B05", atol=1e-9)
def calibration_error(given):
    a, c = calibration_curve(given.right.numpy(), given.conf.numpy(), n_bins=4)
    below = given.conf - 1e-12  # TorchMetrics and SciPy send an edge to the upper bin.
    return {
        "sizes": binned_statistic(below.numpy(), None, "count", 3, (0.25, 1)).statistic,
        "c": c,
        "a": a,
        "ece": binary_calibration_error(below, given.right.long(), n_bins=4),
    }
