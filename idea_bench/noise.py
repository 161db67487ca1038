"""Randomness that does not depend on what else ran, or on how graphs were batched.

Training draws from generators, one for each purpose. Explaining uses *keyed* noise: a hash of a key
that belongs to the node or edge, and of a seed.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor


def derive(seed: int, *purpose: object) -> int:
    """A 63-bit seed that is independent for each purpose."""
    digest = hashlib.sha256(repr((seed, *purpose)).encode()).digest()
    return int.from_bytes(digest[:8], "little") >> 1


def generator(seed: int, *purpose: object) -> torch.Generator:
    return torch.Generator().manual_seed(derive(seed, *purpose))


def next_seed(source: torch.Generator) -> int:
    return int(torch.randint(2**62, (), generator=source))


@contextmanager
def seeded(seed: int, *purpose: object) -> Iterator[None]:
    """Give a stage torch's global generators, which layers initialise from, and restore them after."""
    with torch.random.fork_rng(devices=range(torch.cuda.device_count())):
        torch.manual_seed(derive(seed, *purpose))
        yield


def mix(keys: Tensor) -> Tensor:
    """SplitMix64's hash, on int64 with wrap-around. The masks turn signed shifts into logical ones."""
    z = keys - 0x61C8864680B583EB
    z = (z ^ (z >> 30 & 0x3FFFFFFFF)) * -0x40A7B892E31B1A47
    z = (z ^ (z >> 27 & 0x1FFFFFFFFF)) * -0x6B2FB644ECCEEE15
    return z ^ (z >> 31 & 0x1FFFFFFFF)


def rows(x: Tensor) -> Tensor:
    """[n] a key for each row of x [n, F], read to the nearest sixteenth below."""
    return ((x * 16).long() * mix(torch.arange(x.shape[1], device=x.device))).sum(1)


def spread(keys: Tensor, width: int) -> Tensor:
    """`width` independent keys for each key: [...] → [..., width]."""
    return mix(keys).unsqueeze(-1) + torch.arange(width, device=keys.device)


def uniform(keys: Tensor, seed: int | Tensor) -> Tensor:
    """One number strictly inside (0, 1) for each key."""
    return ((mix(keys ^ seed) & 0x7FFFFF) + 0.5) / 0x800000


def normal(keys: Tensor, seed: int | Tensor) -> Tensor:
    return torch.erfinv(2 * uniform(keys, seed) - 1) * 2**0.5


def concrete(logits: Tensor, temperature: float, u: Tensor | None = None) -> Tensor:
    """A relaxed Bernoulli sample, σ((ω + ln u − ln(1 − u)) / τ) (IDEA, Eq. 15). Finite at u = 0 and 1."""
    u = torch.rand_like(logits) if u is None else u
    return torch.sigmoid((logits + torch.logit(u, eps=1e-4)) / temperature)
