package client_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/candyring/candyring/client"
	candyv1 "github.com/candyring/candyring/gen/candy/v1"
)

func ExampleClient_SolveFile() {
	c := client.NewLocal()
	defer c.Close()

	input := strings.NewReader("3\n2 2 4\n3\n2 3 4\n")
	faults, err := c.SolveFile(context.Background(), os.Stdout, input, candyv1.Format_FORMAT_LANQIAO, 0)
	fmt.Println(faults[0].GetLine(), faults[0].GetMessage(), err)
	// Output:
	// 4
	// error
	// 4 child 2 has 3, an odd count <nil>
}

func ExampleClient_CheckFile() {
	c := client.NewLocal()
	defer c.Close()

	judgement, err := c.CheckFile(context.Background(), strings.NewReader("3\n2 2 4\n"), strings.NewReader("2\n"), 0, 0)
	fmt.Println(judgement.GetVerdict(), judgement.GetDetail(), err)
	// Output: VERDICT_WRONG_ANSWER case 1 (input line 1): expected "4", got "2" <nil>
}

func ExampleClient_JudgeService() {
	c := client.NewLocal()
	defer c.Close()

	suite, err := c.JudgeService().GenerateSuite(context.Background(), &candyv1.GenerateSuiteRequest{})
	fmt.Println(len(suite.GetTests()), err)
	// Output: 30 <nil>
}

func ExampleClient_Solve() {
	c, err := client.New([]string{addr}) // such as "localhost:50051"
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()

	s, err := c.Solve(context.Background(), []int{2, 2, 4}, client.Judge)
	fmt.Printf("%+v %v\n", s, err)

	_, err = c.Solve(context.Background(), []int{2, 4}, client.Judge)
	if refused, ok := errors.AsType[*client.CaseError](err); ok {
		fmt.Println(refused.Reason == client.ChildrenOutOfRange, refused)
	}
	// Output:
	// {Gifts:4 Rounds:2 FinalCandies:4} <nil>
	// true N is 2, outside 3 to 99; client.Extended admits this case
}

func ExampleClient_SolveAll() {
	c, err := client.New([]string{addr})
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()

	results, err := c.SolveAll(context.Background(), [][]int{{2, 2, 4}, {2, 3, 4}, {2, 2, 2}}, client.Judge)
	for _, r := range results {
		fmt.Println(r.Gifts, r.Err)
	}
	fmt.Println(err)
	// Output:
	// 4 <nil>
	// 0 child 2 has 3, an odd count
	// 0 <nil>
	// <nil>
}

func ExampleClient_Stream() {
	c, err := client.New([]string{addr})
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()

	stream := c.Stream(context.Background(), client.StreamOptions{GiftsOnly: true})
	defer stream.Close()
	go func() {
		defer stream.CloseSend()
		for count := 2; count <= 1000; count += 2 {
			if stream.Send([]int{2, 2, count}) != nil {
				return // Recv tells why.
			}
		}
	}()
	most := 0
	for {
		result, err := stream.Recv()
		if err != nil {
			fmt.Println(most, errors.Is(err, io.EOF))
			return
		}
		most = max(most, result.Gifts)
	}
	// Output: 20 true
}
