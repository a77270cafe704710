"""Solves a million circles from numpy arrays. docs/api.md shows how to generate the modules that it imports."""
import sys
from collections.abc import Iterator

import grpc
import numpy as np
from candy.v1 import candy_pb2 as pb
from candy.v1 import candy_pb2_grpc as rpc
from numpy.typing import NDArray

CASES_EACH = 5000  # Of the contest's circles, so many stay well under the 4 MiB of a request.


def requests(sizes: NDArray[np.int64], counts: NDArray[np.uint16]) -> Iterator[pb.SolveBatchRequest]:
    start = 0
    for first in range(0, len(sizes), CASES_EACH):
        own = sizes[first:first + CASES_EACH]
        end = start + int(own.sum())
        packed = pb.PackedCases(sizes=own.tolist(), counts=counts[start:end].tobytes())
        yield pb.SolveBatchRequest(packed=packed, gifts_only=True)
        start = end


def solve(channel: grpc.Channel, sizes: NDArray[np.int64], counts: NDArray[np.uint16]) -> list[int]:
    """Takes each circle's N, and all their counts one after another."""
    if len(counts) != sizes.sum():
        raise ValueError(f"there are {len(counts)} counts, but the sizes add up to {sizes.sum()}")
    counts = counts.astype("<u2", casting="safe", copy=False)  # A wider type would wrap round.
    gifts: list[int] = []
    for response in rpc.CandyServiceStub(channel).SolveBatch(requests(sizes, counts)):
        for refused in response.packed.errors:
            raise ValueError(f"circle {len(gifts) + refused.index}: {refused.error.message}")
        gifts.extend(response.packed.gifts)
    if len(gifts) != len(sizes):
        raise RuntimeError("the server is too old to take packed cases")
    return gifts


def million_circles() -> tuple[NDArray[np.int64], NDArray[np.uint16]]:
    sizes = 3 + np.arange(1_000_000) % 97
    pattern = 2 + 2 * (np.arange(499) ** 2 % 499)
    return sizes, np.resize(pattern.astype(np.uint16), sizes.sum())


if __name__ == "__main__":
    with grpc.insecure_channel(sys.argv[1]) as server:
        answers = solve(server, *million_circles())
    print(len(answers), "circles took", sum(answers), "gifts")
