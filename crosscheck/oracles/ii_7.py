"""Chapter II.7, against PyTorch's softmax, attention, fake quantisation and autograd, and PEFT."""

import torch
from harness import linear, oracle
from peft import LoraConfig, get_peft_model
from torch.nn import functional as F


def codes(W, scale, top=127):
    """Return the whole numbers that PyTorch's quantiser chooses. Its scale is a float32."""
    restored = torch.fake_quantize_per_tensor_affine(W, scale, 0, -top, top)
    return (restored / scale).round()


def attend(scores, values):
    """Return one query's output, with the scores passed to attention as its additive mask."""
    keys = torch.zeros(len(scores), 1)
    return F.scaled_dot_product_attention(keys[:1], keys, values[:, None], scores[None])[0, 0]


def adapted(W, A, B, alpha):
    """Return PEFT's model of a frozen layer and its adapter, from matrices in the book's layout."""
    config = LoraConfig(r=len(B), lora_alpha=alpha, target_modules=["0"])
    model = get_peft_model(torch.nn.Sequential(linear(W)), config)
    layer = model.get_base_model()[0]
    layer.lora_A["default"].weight.data = A.T.clone()
    layer.lora_B["default"].weight.data = B.T.clone()
    return model


@oracle("II.7.B01")
def sampling(given):
    scaled = given.z / given.tau
    best, ids = scaled.topk(given.k)
    p = best.softmax(0)
    # From the other end: drop the longest tail that holds no more than 1 - top_p.
    dropped = p.flip(0).cumsum(0).flip(0) <= 1 - given.top_p
    q = best.masked_fill(dropped, -torch.inf).softmax(0)
    token = ids[torch.searchsorted(q.cumsum(0), given.u, right=True)]
    found = {"scaled": scaled, "ids": ids, "p": p, "c": p.cumsum(0)}
    return found | {"n": (~dropped).sum(), "q": q, "token": token}


@oracle("II.7.B02")
def online_softmax(given):
    """Compute each state afresh from all the keys so far, with no recurrence."""
    found = {}
    for t in (1, 2, 3):
        z, v = given.Z[:t].flatten(), given.V[:t].flatten()
        s = 1 / z.softmax(0).max()
        found |= {f"m{t}": z.max(), f"s{t}": s, f"w{t}": s * attend(z, v)}
        if t > 1:
            old_share = z.softmax(0)[: given.Z[: t - 1].numel()].sum()
            found[f"f{t}"] = old_share * s / found[f"s{t - 1}"]
    return found | {"o": attend(given.Z.flatten(), given.V.flatten())}


@oracle("II.7.B03")
def int8_layer(given):
    delta = torch.linalg.vector_norm(given.W, torch.inf).item() / given.top
    # In steps of the scale, and without float noise, so that a half on paper is a half here.
    C = codes((given.W / delta).round(decimals=9), 1.0, given.top)
    W_hat = delta * C
    E = W_hat - given.W
    outputs = {"z": given.W, "z_hat": W_hat, "error": E}
    found = {name: linear(weights)(given.x) for name, weights in outputs.items()}
    return found | {"delta": delta, "C": C, "W_hat": W_hat, "E": E}


@oracle("II.7.B04")
def lora_step(given):
    frozen, down, up = linear(given.W).requires_grad_(False), linear(given.A), linear(given.B)

    def forward(x):
        h = down(x)
        return h, frozen(x) + given.alpha / given.r * up(h)

    def loss(z):
        return F.mse_loss(z, given.y, reduction="sum") / 2

    h, z = forward(given.x)
    h.retain_grad()
    L = loss(z)
    L.backward()
    torch.optim.SGD([down.weight, up.weight], given.lr).step()
    # The merged weights are read off the unmerged layer: row i is its output for input i alone.
    _, M = forward(torch.eye(len(given.x)))
    _, z_new = forward(given.x)
    return {
        "h": h,
        "z": z,
        "L": L,
        "dB": up.weight.grad.T,
        "dh": h.grad,
        "dA": down.weight.grad.T,
        "A_new": down.weight.T,
        "B_new": up.weight.T,
        "M": M,
        "z_new": z_new,
        "L_new": loss(z_new),
    }


@oracle("II.7.B05")
def saved_layer(given):
    model = adapted(given.W, given.A, given.B, given.alpha)
    z = model(given.x)
    M = model.merge_and_unload()[0].weight.T
    again = adapted(M, given.A, given.B, given.alpha).merge_and_unload()
    z_file = again(given.x)
    return {"z": z, "z_file": z_file, "error": z_file - z, "M": M, "S": again[0].weight.T}
