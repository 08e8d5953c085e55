"""Chapter II.6, against PyTorch's layer_norm, attention, cross_entropy, autograd and SGD."""

import math
from types import SimpleNamespace

import torch
from harness import leaf, linear, oracle
from torch import nn
from torch.nn import functional

PARAMETERS = (
    *("E", "E_pos", "gamma1", "beta1", "Wq", "Wk", "Wv", "Wo"),
    *("gamma2", "beta2", "W1", "b1", "W2", "b2", "gamma3", "beta3"),
)


@oracle("II.6.B01")
def feed_forward(given):
    U = linear(given.W1, given.b1)(given.X)
    H = torch.relu(U)
    F = linear(given.W2, given.b2)(H)
    return {"U": U, "H": H, "F": F, "Y": given.X + F}


@oracle("II.6.B02")
def pre_and_post_norm(given):
    x, sublayer = leaf(given.x), linear(given.W)
    n = functional.layer_norm(x, x.shape, eps=given.eps)
    y_pre = x + sublayer(n)
    u = x + sublayer(x)
    y_post = functional.layer_norm(u, u.shape, eps=given.eps)
    dn, dx_pre = torch.autograd.grad(y_pre, (n, x), given.dy)
    du, dx_post = torch.autograd.grad(y_post, (u, x), given.dy)
    pre = {"n": n, "y_pre": y_pre, "dn": dn, "dx_pre": dx_pre}
    return pre | {"u": u, "y_post": y_post, "du": du, "dx_post": dx_post}


def run_model(given, p):
    """Return the values of the one-block model, with `p` as its parameters."""

    def norm(X, gamma, beta):
        return functional.layer_norm(X, gamma.shape, gamma, beta, given.eps)

    n = len(given.ids)
    X1 = functional.embedding(given.ids, p.E) + functional.embedding(torch.arange(n), p.E_pos)
    N1 = norm(X1, p.gamma1, p.beta1)
    Q, K, V = (functional.linear(N1, W.T) for W in (p.Wq, p.Wk, p.Wv))
    C = functional.scaled_dot_product_attention(Q, K, V, is_causal=True)
    X2 = X1 + functional.linear(C, p.Wo.T)
    N2 = norm(X2, p.gamma2, p.beta2)
    U = functional.linear(N2, p.W1.T, p.b1)
    X3 = X2 + functional.linear(torch.relu(U), p.W2.T, p.b2)
    N3 = norm(X3, p.gamma3, p.beta3)
    Z = functional.linear(N3, p.E)
    return {
        **{"X1": X1, "N1": N1, "Q": Q, "K": K, "V": V, "C": C, "X2": X2, "N2": N2, "U": U},
        **{"X3": X3, "N3": N3, "Z": Z, "P": Z.softmax(1)},
        "L": functional.cross_entropy(Z, given.targets),
    }


@oracle("II.6.B03")
def block_forward(given):
    values = run_model(given, given)
    Q, K = values["Q"], values["K"]
    # Attention keeps its weights to itself, unless the values are the identity matrix.
    A = functional.scaled_dot_product_attention(Q, K, torch.eye(len(Q)), is_causal=True)
    last = {f"{name}_last": values[name][-1] for name in ("X2", "N2", "N3")}
    return values | last | {"A": A, "S": functional.linear(Q, K) / math.sqrt(K.shape[1])}


@oracle("II.6.B04")
def training_step(given):
    parameters = {name: leaf(getattr(given, name)) for name in PARAMETERS}
    p = SimpleNamespace(**parameters)
    values = run_model(given, p)
    L = values.pop("L")
    del values["P"]
    for value in values.values():
        value.retain_grad()
    L.backward()
    found = {f"d{name}": value.grad.clone() for name, value in (values | parameters).items()}

    # An additive mask has the gradient of the scores that it is added to.
    mask = leaf(nn.Transformer.generate_square_subsequent_mask(len(given.ids)))
    C = functional.scaled_dot_product_attention(*(values[k].detach() for k in "QKV"), mask)
    (found["dS"],) = torch.autograd.grad(C, mask, found["dC"])

    # A separate copy of the table receives only the output's share.
    head = leaf(given.E)
    functional.cross_entropy(
        functional.linear(values["N3"].detach(), head), given.targets
    ).backward()

    torch.optim.SGD(parameters.values(), lr=given.lr).step()
    after = run_model(given, p)
    updated = {"E_new": p.E, "P_new": after["P"], "L_new": after["L"]}
    found |= updated | {"L": L, "dE_out": head.grad}

    # What LN 2 alone sends back, with the stream's other use cut away.
    X2 = leaf(values["X2"])
    N2 = functional.layer_norm(X2, X2.shape[1:], given.gamma2, given.beta2, given.eps)
    (found["R2"],) = torch.autograd.grad(N2, X2, found["dN2"])

    asked = {
        1: ("dW2", "dW1", "dWo", "dWk"),
        2: ("dN3", "dN2", "dN1", "dX3", "dX2", "dX1", "R2", "dC", "dQ"),
        3: ("dE_out", "E_new"),
    }
    return found | {f"{name}_row{k}": found[name][k - 1] for k in asked for name in asked[k]}


def count(*modules):
    return sum(p.numel() for p in nn.ModuleList(modules).parameters())


@oracle("II.6.B05")
def gpt2_parameters(given):
    d, d_ff = given.d, round(given.widening * given.d)
    with torch.device("meta"):
        tokens, places = nn.Embedding(given.vocab, d), nn.Embedding(given.positions, d)
        blocks = [
            nn.TransformerEncoderLayer(d, given.heads, d_ff, norm_first=True)
            for _ in range(given.blocks)
        ]
        norm, head = nn.LayerNorm(d), nn.Linear(d, given.vocab, bias=False)
    head.weight = tokens.weight
    block = blocks[0]
    return {
        "n_tables": count(tokens, places),
        "qkv_shape": tuple(block.self_attn.in_proj_weight.T.shape),
        "n_attention": count(block.self_attn),
        "n_ffn": count(block.linear1, block.linear2),
        "n_block": count(block),
        "total": count(tokens, places, *blocks, norm, head),
    }


@oracle("II.6.B06")
def loss_too_low(given):
    Z, text = given.Z, given.text
    return {
        "P": Z.softmax(1),
        "losses": functional.cross_entropy(Z[:-1], text[1:], reduction="none")[:, None],
        "L": functional.cross_entropy(Z[:-1], text[1:]),
        "terms": functional.cross_entropy(Z, text, reduction="none")[1:, None],
        "L_loop": functional.cross_entropy(Z[1:], text[1:]),
    }
