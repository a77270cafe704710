"""Sends the circles of the example packed.py both ways, and prints the CPU seconds of each."""
import sys
import time
from collections.abc import Iterator

import grpc
from candy.v1 import candy_pb2, candy_pb2_grpc
from packed import CASES_EACH, million_circles, solve

sizes, counts = million_circles()


def requests() -> Iterator[candy_pb2.SolveBatchRequest]:
    start = 0
    for first in range(0, len(sizes), CASES_EACH):
        request = candy_pb2.SolveBatchRequest(gifts_only=True)
        for size in sizes[first:first + CASES_EACH].tolist():
            request.cases.add().candies.extend(counts[start:start + size].tolist())
            start += size
        yield request


with grpc.insecure_channel(sys.argv[1]) as channel:
    began = time.process_time()
    gifts = solve(channel, sizes, counts)
    between = time.process_time()
    responses = candy_pb2_grpc.CandyServiceStub(channel).SolveBatch(requests())
    assert gifts == [result.solution.gifts for response in responses for result in response.results]
    print(between - began, time.process_time() - between)
