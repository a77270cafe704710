package server_test

import (
	"context"
	"fmt"
	"log"
	"net"

	"github.com/candyring/candyring/client"
	"github.com/candyring/candyring/server"
)

func Example() {
	srv, err := server.New(server.Config{Token: "s3cret"})
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	go srv.Serve(listener)

	c, err := client.New([]string{listener.Addr().String()}, client.WithToken("s3cret"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(c.Solve(context.Background(), []int{2, 2, 4}, client.Judge))
	c.Close()
	fmt.Println(srv.Shutdown(context.Background()))
	// Output:
	// {4 2 4} <nil>
	// <nil>
}
