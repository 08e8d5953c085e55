"""Chapter II.4, against torch.nn.Embedding, autograd and complex multiplication."""

import torch
from harness import leaf, oracle
from torch import nn
from torch.nn import functional
from torch.utils.flop_counter import FlopCounterMode


def embedding(E):
    return nn.Embedding.from_pretrained(E.clone(), freeze=False)


def turned(x, position, omega):
    """Treat each pair of neighbours as one complex number, and multiply it by exp(i t omega)."""
    pairs = torch.view_as_complex(x.reshape(-1, 2))
    return torch.view_as_real(pairs * torch.exp(1j * position * omega))


@oracle("II.4.B01")
def embedding_lookup(given):
    H = functional.one_hot(given.ids, len(given.E)).double()
    with FlopCounterMode(display=False) as counter:
        H @ given.E
    return {
        "H": H,
        "X": embedding(given.E)(given.ids),
        "products": counter.get_total_flops() // 2,  # It counts an addition with each product.
        "useful": (H @ torch.ones_like(given.E)).sum(),
    }


@oracle("II.4.B02")
def repeated_token(given):
    layer = embedding(given.E)
    layer(given.ids).backward(given.dX)
    dE = layer.weight.grad.clone()
    torch.optim.SGD(layer.parameters(), lr=given.lr).step()
    tally = embedding(torch.zeros(len(given.E), 1))
    tally(given.ids).sum().backward()
    return {"counts": tally.weight.grad[:, 0], "dE": dE, "E_new": layer.weight}


@oracle("II.4.B03")
def sinusoidal_positions(given):
    X = torch.stack([given.e_time, given.e_after, given.e_time])
    T, d = X.shape
    omega = torch.logspace(0, -1, d // 2 + 1, base=given.base)[:-1]
    # i exp(-i angle) is sin + i cos, so each position is the last times one fixed number.
    step = torch.exp(-1j * omega)
    points = [torch.full_like(step, 1j)]
    for _ in range(T - 1):
        points.append(points[-1] * step)
    points = torch.stack(points)
    E_pos = torch.view_as_real(points).flatten(1)
    Z = X + E_pos
    A = (1j / points).angle()
    return {"omega": omega, "A": A, "E_pos": E_pos, "Z": Z, "gap": Z[-1] - Z[0]}


@oracle("II.4.B04")
def rotary_positions(given):
    def parts(t, s):
        return (turned(given.q, t, given.omega) * turned(given.k, s, given.omega)).sum(-1)

    # At no offset, a pair's part of the score is a, and its slope in the offset is b omega.
    offsets = leaf(torch.zeros_like(given.omega))
    a = parts(offsets, 0)
    a.sum().backward()
    return {
        "q_turned": turned(given.q, given.t, given.omega).flatten(),
        "k_turned": turned(given.k, given.s, given.omega).flatten(),
        "score": parts(given.t, given.s).sum(),
        "a": a,
        "b": offsets.grad / given.omega,
        "score_far": parts(given.t_far, given.s_far).sum(),
    }


@oracle("II.4.B05")
def two_texts(given):
    def gradient(G):
        layer = nn.Embedding(given.V, G.shape[-1], padding_idx=0)
        (layer(given.batch) * G).sum((1, 2)).mean().backward()
        return layer.weight.grad

    # The faulty program ignores a position whose id comes again later in its text.
    replaced = (given.batch[:, :, None] == given.batch[:, None, :]).triu(1).any(-1, keepdim=True)
    return {
        "dE": gradient(given.G),
        "dE_code": gradient(given.G * ~replaced),
        "error": gradient(given.G * replaced).sum(0),
    }
