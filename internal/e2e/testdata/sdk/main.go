// Sdk solves the file on standard input through the SDK, or checks the output that its second argument names.
// The first argument is the servers, with commas between them, or "local".
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/candyring/candyring/client"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) (err error) {
	c := client.NewLocal()
	if os.Args[1] != "local" {
		if c, err = client.New(strings.Split(os.Args[1], ",")); err != nil {
			return err
		}
	}
	defer c.Close()
	if len(os.Args) == 2 {
		_, err := c.SolveFile(ctx, os.Stdout, os.Stdin, 0, 0)
		return err
	}
	output, err := os.Open(os.Args[2])
	if err != nil {
		return err
	}
	defer output.Close()
	judgement, err := c.CheckFile(ctx, os.Stdin, output, 0, 0)
	fmt.Println(judgement.GetVerdict(), judgement.GetDetail())
	return err
}
