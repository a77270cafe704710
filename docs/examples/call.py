"""Calls a candyd. docs/api.md shows how to generate the modules that it imports."""
import sys
from collections.abc import Iterator

import grpc
from candy.v1 import candy_pb2 as pb
from candy.v1 import candy_pb2_grpc as rpc
from candy.v1 import judge_pb2, judge_pb2_grpc


def requests() -> Iterator[pb.SolveBatchRequest]:
    """gRPC sends these from a thread of its own, so responses are read meanwhile."""
    yield pb.SolveBatchRequest(cases=[pb.Case(id="a", candies=[2, 4, 2, 4]), pb.Case(id="b", candies=[2, 3, 4])])
    yield pb.SolveBatchRequest(cases=[pb.Case(id="c", candies=[0, 10002])], limits=pb.LIMITS_EXTENDED, gifts_only=True)


def main(address: str) -> None:
    with grpc.insecure_channel(address) as channel:
        service = rpc.CandyServiceStub(channel)
        solution = service.Solve(pb.SolveRequest(candies=[2, 2, 4]), timeout=10).solution
        print(solution.gifts, solution.rounds, solution.final_candies)

        for response in service.SolveBatch(requests(), timeout=10):
            for result in response.results:
                print(result.id, result.error.message if result.HasField("error") else result.solution.gifts)

        judge = judge_pb2_grpc.JudgeServiceStub(channel)
        answers = judge.SolveText(judge_pb2.SolveTextRequest(input="3\n2 2 4\n3\n2 3 4\n"), timeout=10)
        fault = answers.faults[0]
        print(answers.output.splitlines(), fault.line, fault.column, fault.message)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "localhost:50051")
