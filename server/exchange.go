package server

import (
	"context"
	"net/http"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/candyring/candyring/internal/wire"
	"github.com/candyring/candyring/server/internal/admission"
)

// transferTimeout is how long a body may take to arrive, and a response to leave.
const transferTimeout = time.Minute

// An exchange is one HTTP request and its response.
type exchange struct {
	*Server
	request  *http.Request
	writer   http.ResponseWriter
	caller   *admission.Caller
	accepted bool            // it came before the server began to stop
	call     *admission.Call // nil unless it has a seat
	hasBody  bool            // all of it has been read

	mu      sync.Mutex
	control *http.ResponseController // nil once the deadlines are final
}

type exchangeKey struct{}

// exchangeOf returns nil for a gRPC call.
func exchangeOf(ctx context.Context) *exchange {
	x, _ := ctx.Value(exchangeKey{}).(*exchange)
	return x
}

// withExchange gives each request an exchange, and keeps its seat until the response has been written.
func (s *Server) withExchange(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		x := &exchange{Server: s, request: r, writer: w, control: http.NewResponseController(w)}
		x.accepted = s.begin()
		if x.accepted {
			defer s.running.Done()
		}
		defer x.setDeadlines(func(*http.ResponseController) { x.control = nil })
		ctx := context.WithValue(r.Context(), exchangeKey{}, x)
		if c, ok := ctx.Value(connKey{}).(*httpConn); ok {
			x.caller = use(c.conn).caller
		} else {
			// The connection is an embedder's, so only this request can be cut.
			var cancel context.CancelFunc
			ctx, cancel = context.WithCancel(ctx)
			defer cancel()
			x.caller = admission.NewCaller(func() {
				cancel()
				x.cut()
			})
			unhook := context.AfterFunc(s.cutOff, x.caller.Disconnect)
			defer unhook()
		}
		if r.ProtoMajor == 1 {
			w.Header().Set("Connection", "close") // until the body has been read
		}
		defer x.finish(ctx)
		next.ServeHTTP(w, r.WithContext(metadata.NewIncomingContext(ctx, metadataOf(r.Header))))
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

// answer is the way of every call over HTTP: the guard, the admission, and then the work on its body.
// A small request gets a seat in the room small.
func (x *exchange) answer(
	ctx context.Context, fullMethod string, small *admission.Room,
	work func(ctx context.Context, body []byte) ([]byte, error),
) (response []byte, err error) {
	err = x.guardUnary(ctx, fullMethod, func(ctx context.Context) error {
		if !x.accepted {
			return errStopping
		}
		body, err := x.receive(ctx, small)
		if err != nil {
			return err
		}
		response, err = x.work(ctx, x.call, len(body), func(ctx context.Context) ([]byte, error) {
			return work(ctx, body)
		})
		return err
	})
	if x.hasBody {
		x.writer.Header().Del("Connection")
	}
	if _, isFull := wire.RetryDelay(err); isFull {
		x.writer.Header().Set("Retry-After", "1")
	}
	if status.Code(err) == codes.Unauthenticated {
		x.writer.Header().Set("WWW-Authenticate", "Bearer")
	}
	x.limitDownload()
	if x.call != nil {
		x.call.Sending()
	}
	return response, err
}

func (x *exchange) limitDownload() {
	x.setDeadlines(func(c *http.ResponseController) { _ = c.SetWriteDeadline(time.Now().Add(transferTimeout)) })
}

// finish waits until the response has left, and gives up the seat.
func (x *exchange) finish(ctx context.Context) {
	// Over HTTP/1.1 a connection holds only one response, so its own seat covers a short one.
	isMultiplexed := x.request.ProtoMajor > 1
	if !x.hasBody && !isMultiplexed {
		// net/http reads on in a body that the handler has left, and that must end too.
		x.setDeadlines(func(c *http.ResponseController) { _ = c.SetReadDeadline(time.Now()) })
		if c, ok := ctx.Value(connKey{}).(*httpConn); ok {
			c.lingers.Store(true)
		}
	}
	if x.call == nil && isMultiplexed {
		var err error
		x.call, err = x.rooms.Refusals.Open(ctx, x.caller)
		if err != nil {
			x.cut()
			return
		}
		x.call.Sending()
	}
	x.limitDownload()
	if isMultiplexed {
		_ = http.NewResponseController(x.writer).Flush()
	}
	if x.call != nil {
		x.call.Sent()
		x.call.Close()
	}
}

// setDeadlines may be called from any goroutine, also after the handler has returned.
func (x *exchange) setDeadlines(set func(*http.ResponseController)) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.control != nil {
		set(x.control)
	}
}

// cut makes every read and write of the exchange fail.
func (x *exchange) cut() {
	x.setDeadlines(func(c *http.ResponseController) {
		past := time.Now().Add(-time.Second)
		_ = c.SetReadDeadline(past)
		_ = c.SetWriteDeadline(past)
		x.control = nil
	})
}
