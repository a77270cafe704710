package client_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"

	"github.com/candyring/candyring/client"
)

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
