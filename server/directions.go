package server

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"connectrpc.com/connect"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
)

const (
	noRoute = "there is no such call; POST to /solve, to /candy.v1.CandyService/Solve, " +
		"or to /candy.v1.JudgeService/ and SolveText, Check, GenerateSuite or Trace"
	noGRPC = "this port serves HTTP; make gRPC calls on the server's other port, " +
		"which candyd's --listen sets, and which is 50051 by default"
	noStreams = "a streaming call needs gRPC, on the port that candyd's --listen sets; " +
		"here, POST a file of any size to /solve, or each contestant to " +
		candyv1.JudgeService_Check_FullMethodName
)

var streamingMethods = []string{
	candyv1.CandyService_SolveBatch_FullMethodName,
	candyv1.BulkService_SolveFile_FullMethodName,
	candyv1.BulkService_CheckBatch_FullMethodName,
}

// withUsageHints tells a caller that has come to the wrong place where to go, in its own protocol.
func withUsageHints(mux *http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		contentType := r.Header.Get("Content-Type")
		_, pattern := mux.Handler(r)
		var directions string
		switch {
		case contentType == "application/grpc" || strings.HasPrefix(contentType, "application/grpc+"):
			directions = noGRPC
		case slices.Contains(streamingMethods, r.URL.Path):
			directions = noStreams
		case pattern == "" && (r.Method == http.MethodPost || r.URL.Path == "/"):
			directions = noRoute
		default:
			mux.ServeHTTP(w, r)
			return
		}
		// These protocols have their status in the response, and not in HTTP's.
		isGRPC := strings.HasPrefix(contentType, "application/grpc")
		if isGRPC || strings.HasPrefix(contentType, "application/connect+") {
			err := connect.NewError(connect.CodeUnimplemented, errors.New(directions))
			_ = connect.NewErrorWriter().Write(w, r, err)
			return
		}
		http.Error(w, directions, http.StatusNotFound)
	})
}
