"""Solves a file of two-line cases as text or as messages, and prints the answers and the CPU time of that."""
import sys
import time
from collections.abc import Iterator

import grpc
from candy.v1 import candy_pb2, candy_pb2_grpc, judge_pb2, judge_pb2_grpc


def parts(text: str) -> Iterator[str]:
    """Cuts before the line of an N, which is the one with no space in it."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + 4_000_000) + 1 or len(text)
        next_line = text[end:text.find("\n", end) + 1]
        if " " in next_line:
            end += len(next_line)
        yield text[start:end]
        start = end


def as_text(channel: grpc.Channel, text: str) -> str:
    judge = judge_pb2_grpc.JudgeServiceStub(channel)
    return "".join(judge.SolveText(judge_pb2.SolveTextRequest(input=part)).output for part in parts(text))


def requests(text: str) -> Iterator[candy_pb2.SolveBatchRequest]:
    rows = text.splitlines()[1::2]
    for start in range(0, len(rows), 2000):
        request = candy_pb2.SolveBatchRequest(gifts_only=True)
        for row in rows[start:start + 2000]:
            request.cases.add().candies.extend(map(int, row.split()))
        yield request


def as_messages(channel: grpc.Channel, text: str) -> str:
    responses = candy_pb2_grpc.CandyServiceStub(channel).SolveBatch(requests(text))
    return "".join(f"{result.solution.gifts}\n" for response in responses for result in response.results)


def main(address: str, path: str, way: str) -> None:
    with open(path, encoding="ascii") as file:
        text = file.read()
    with grpc.insecure_channel(address) as channel:
        start = time.process_time()
        answers = {"text": as_text, "messages": as_messages}[way](channel, text)
        print(f"{answers}cpu {time.process_time() - start}")


main(*sys.argv[1:])
