package server

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/candyring/candyring/internal/service"
	"github.com/candyring/candyring/server/internal/limit"
)

// A caller may go on sending maxDiscard bytes of a refused body, if it sends lingerBytes in each lingerTime.
const (
	maxDiscard  int64 = 2 << 30
	lingerBytes       = 32 << 10
	lingerTime        = 2 * time.Second
)

// An httpCall is one HTTP request. It stands in for the body and the
// ResponseWriter, so that the limits know when the server waits for the caller.
type httpCall struct {
	http.ResponseWriter
	s       *Server
	request *http.Request
	control *http.ResponseController

	conn       *limit.Conn
	isEmbedded bool // the connection is an embedder's, and conn stands for this request alone
	call       *limit.Call
	ctx        context.Context //nolint:containedctx // An io.Reader can get it in no other way.
	endTurn    func()          // nil unless the request has a turn

	body     *mem.Reader // nil unless admit has read it
	hasBody  bool        // all of it has been read
	received int64
	status   int
	err      error // why the call failed
}

type httpCallKey struct{}

// httpCallOf returns nil for a gRPC call.
func httpCallOf(ctx context.Context) *httpCall {
	x, _ := ctx.Value(httpCallKey{}).(*httpCall)
	return x
}

// withHTTPCall makes each request a call of package limit.
func (s *Server) withHTTPCall(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		x := &httpCall{ResponseWriter: w, s: s, request: r, control: http.NewResponseController(w)}
		if s.begin() {
			defer s.running.Done()
		} else {
			x.err = errStopping
		}
		if addr, isOurs := r.Context().Value(http.LocalAddrContextKey).(localAddr); isOurs {
			x.conn = addr.conn
		} else {
			x.isEmbedded = true
			x.conn = s.limits.Track(s.cutOff)
			defer x.conn.Close()
		}
		if err := x.conn.AdmitCall(); err != nil {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusServiceUnavailable) // With no body, this cannot wait for the caller's window.
			return
		}
		if s.maxAge > 0 && time.Since(x.conn.Opened) >= s.maxAge {
			w.Header().Set("Connection", "close") // Over HTTP/2, net/http makes this a GOAWAY.
		}
		ctx := context.WithValue(metadata.NewIncomingContext(r.Context(), metadataOf(r.Header)), httpCallKey{}, x)
		x.ctx, x.call = x.conn.Open(ctx, routes[r.URL.Path].isEssential || r.Method == http.MethodGet)
		defer x.finish()
		r = r.WithContext(x.ctx)
		r.Body = x
		next.ServeHTTP(x, r)
	})
}

// metadataOf returns the headers that the guard reads.
func metadataOf(header http.Header) metadata.MD {
	md := metadata.MD{}
	for _, name := range []string{"authorization", "x-request-id", "traceparent"} {
		md[name] = header.Values(name)
	}
	return md
}

// fail records why the call failed, and sets the headers that go with that.
func (x *httpCall) fail(err error) {
	x.err = err
	if isRefusal(err) {
		x.Header().Set("Retry-After", "1")
	}
	if status.Code(err) == codes.Unauthenticated {
		x.Header().Set("WWW-Authenticate", "Bearer")
	}
}

func (x *httpCall) Read(p []byte) (n int, err error) {
	if x.body != nil {
		return x.body.Read(p)
	}
	if x.hasBody {
		return 0, io.EOF
	}
	done := x.call.Receiving()
	interrupt(x.ctx, x.control.SetReadDeadline, func() {
		if !x.isEmbedded {
			n, err = x.request.Body.Read(p)
			return
		}
		n, err = x.conn.Meter.Read(x.request.Body, p)
		_ = x.call.AfterRead(x.ctx, n) // If this fails, ctx has ended.
	})
	done()
	x.received += int64(n)
	x.call.Received(x.received)
	x.hasBody = err == io.EOF //nolint:errorlint // An error that only wraps io.EOF is a failure.
	switch {
	case x.ctx.Err() != nil:
		x.fail(statusOf(context.Cause(x.ctx)))
	case err != nil && !x.hasBody:
		x.fail(service.Invalid(fmt.Errorf("the request's body cannot be read: %w", err)))
	default:
		return n, err
	}
	return n, connectError(x.err)
}

// Close leaves the body to net/http.
func (*httpCall) Close() error { return nil }

func (x *httpCall) WriteHeader(code int) {
	x.status = code
	if x.leavesBody() {
		x.Header().Set("Connection", "close") // net/http would otherwise wait for the body before it answers.
	}
	x.ResponseWriter.WriteHeader(code)
}

func (x *httpCall) Write(p []byte) (n int, err error) {
	x.call.Allocated(len(p))
	x.send(func() {
		if x.isEmbedded {
			n, err = x.conn.Meter.Write(x.ResponseWriter, p)
		} else {
			n, err = x.ResponseWriter.Write(p)
		}
	})
	return n, err
}

// send first ends the turn, so that no other call waits for this one's caller.
func (x *httpCall) send(write func()) {
	x.leaveTurn()
	defer x.call.Sending()()
	interrupt(x.conn.Closed, x.control.SetWriteDeadline, write)
}

func (x *httpCall) leaveTurn() {
	if x.endTurn != nil {
		x.endTurn()
		x.endTurn = nil
	}
}

func (x *httpCall) leavesBody() bool {
	return x.request.ProtoMajor == 1 && !x.hasBody && x.request.ContentLength != 0
}

func (x *httpCall) finish() {
	x.leaveTurn()
	// Over HTTP/1.1 a connection holds only one response, so what is buffered need not be counted.
	if x.request.ProtoMajor > 1 || x.leavesBody() {
		x.send(func() { _ = x.control.Flush() })
	}
	x.call.End()
	if x.leavesBody() {
		x.discardBody()
	}
}

// discardBody is for the many clients that read only when they have
// sent the whole body. They would otherwise see a reset, and not the refusal.
func (x *httpCall) discardBody() {
	x.conn.IsDiscarding.Store(true)
	for range maxDiscard / lingerBytes {
		_ = x.control.SetReadDeadline(time.Now().Add(lingerTime))
		_, err := io.CopyN(io.Discard, x.request.Body, lingerBytes)
		if err != nil || x.conn.Closed.Err() != nil {
			return
		}
	}
}

// interrupt does a read or a write. If ctx ends meanwhile, it makes that fail by its deadline.
func interrupt(ctx context.Context, setDeadline func(time.Time) error, transfer func()) {
	interrupted := make(chan struct{})
	unhook := context.AfterFunc(ctx, func() {
		_ = setDeadline(time.Now())
		close(interrupted)
	})
	transfer()
	if !unhook() {
		<-interrupted // A deadline must not be set after the handler has returned.
	}
}
