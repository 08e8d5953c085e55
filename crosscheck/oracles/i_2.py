"""Chapter I.2, against torch.nn.Linear, autograd, SGD and plain search."""

import itertools

import torch
from harness import leaf, linear, oracle


def neuron(w, b):
    """Return a one-unit layer whose output has one entry for each example."""
    return torch.nn.Sequential(linear(w[:, None], b), torch.nn.Flatten(-2))


def step(z):
    return torch.heaviside(z.detach(), torch.tensor(0.0))


def bisect(function, low=-100.0, high=100.0):
    """Return the point between `low` and `high` at which `function` changes sign."""
    rising = function(high) > 0
    assert (function(low) > 0) != rising
    for _ in range(100):
        middle = (low + high) / 2
        low, high = (low, middle) if (function(middle) > 0) == rising else (middle, high)
    return low


@oracle("I.2.B01")
def boundary_and_distance(given):
    unit = neuron(given.w, given.b)
    z = unit(given.X).detach()
    c = [bisect(lambda t, axis=axis: unit(t * axis[None]).item()) for axis in torch.eye(2)]
    # The pseudo-inverse gives the shortest move that brings each example's z to zero.
    moves = -z[:, None] @ torch.linalg.pinv(given.w[:, None])
    return {
        "c": c,
        "z": z,
        "yhat": step(z),
        "length": torch.linalg.vector_norm(given.w),
        "r": z.sign() * torch.linalg.vector_norm(moves, dim=1),
        "foot": given.X[0] + moves[0],
    }


@oracle("I.2.B02")
def and_and_or(given):
    found = {"s": neuron(given.w, None)(given.X)}
    spacing = 1 / 8
    reach = given.w.abs().sum().ceil().item() + 5
    biases = torch.arange(-reach, reach, spacing).tolist()
    for name, gate in [("and", torch.logical_and), ("or", torch.logical_or)]:
        table = gate(*given.X.T).double()
        found[f"y_{name}"] = table
        good = [b for b in biases if torch.equal(step(neuron(given.w, b)(given.X)), table)]
        ends = [good[0] - spacing, good[-1]]  # The lower end is the last bias that fails.
        found[f"range_{name}"] = ends
        found[f"z_{name}"] = neuron(given.w, sum(ends) / 2)(given.X)
    return found


@oracle("I.2.B03")
def perceptron_updates(given):
    """The rule is SGD at rate 1 on the loss -z or z, taken only for an example that is wrong."""
    unit = neuron(given.theta0[:2], given.theta0[2])
    optimiser = torch.optim.SGD(unit.parameters(), lr=1.0)
    found = {"updates": 0}
    for number in (1, 2, 3):
        met = []
        for x, target in zip(given.X, given.y, strict=True):
            z = unit(x[None])[0]
            met.append(z.item())
            if step(z) != target:
                optimiser.zero_grad()
                (-z if target else z).backward()
                optimiser.step()
                found["updates"] += 1
        found[f"z{number}"] = met
        found[f"theta{number}"] = torch.nn.utils.parameters_to_vector(unit.parameters())
    return found


@oracle("I.2.B04")
def odds_and_logit(given):
    unit = neuron(given.w, given.b)

    def logit_at(hours):
        return unit(torch.tensor([[hours, *given.x[1:]]]))[0]

    z, z_more = logit_at(given.x[0]), logit_at(given.x[0] + 1)
    return {
        "z": z,
        "p": torch.sigmoid(z),
        "odds": z.exp(),
        "odds_more": z_more.exp(),
        "p_more": torch.sigmoid(z_more),
        "z_goal": torch.logit(torch.tensor(given.p_goal)),
        "hours": bisect(lambda h: torch.sigmoid(logit_at(h)).item() - given.p_goal),
    }


@oracle("I.2.B05")
def xor(given):
    assert torch.equal(torch.logical_xor(*given.X.T).double(), given.y)

    def pre_activations(theta):
        return torch.nn.functional.linear(given.X, theta[None, :2], theta[2:])[:, 0]

    slopes = torch.autograd.functional.jacobian(pre_activations, leaf([0.0, 0.0, 0.0]))
    grid = itertools.product((given.m * torch.arange(-6, 6.5, 0.5)).tolist(), repeat=3)
    every = torch.vmap(pre_activations)(torch.tensor(list(grid)))
    margins = every * (2 * given.y - 1)
    features = torch.column_stack([given.X, given.X.prod(dim=1)])

    def repaired(v):
        return neuron(torch.tensor([*given.w, v]), given.b)(features)

    v = bisect(lambda v: repaired(v)[3].item() + given.m)
    return {
        "z": neuron(given.w, given.b)(given.X),
        "c": slopes[3] @ torch.linalg.pinv(slopes[:3]),
        "least": every[(margins[:, :3] >= given.m).all(dim=1), 3].min(),
        "v": v,
        "z_new": repaired(v),
    }
