//go:build unix

package e2e

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"net"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/fixture"
	"github.com/candyring/candyring/internal/wire"
)

const (
	solveMethod   = candyv1.CandyService_Solve_FullMethodName
	batchMethod   = candyv1.CandyService_SolveBatch_FullMethodName
	textMethod    = candyv1.JudgeService_SolveText_FullMethodName
	checkMethod   = candyv1.JudgeService_Check_FullMethodName
	healthMethod  = grpc_health_v1.Health_Check_FullMethodName
	watchMethod   = grpc_health_v1.Health_Watch_FullMethodName
	reflectMethod = grpc_reflection_v1.ServerReflection_ServerReflectionInfo_FullMethodName
)

var (
	everyMethod = []string{solveMethod, batchMethod, textMethod, checkMethod, healthMethod, watchMethod, reflectMethod, candyv1.BulkService_SolveFile_FullMethodName, candyv1.BulkService_CheckBatch_FullMethodName}
	everyPath   = []string{"/solve", solveMethod, textMethod, checkMethod}
	blankLines  = bytes.Repeat([]byte("\n"), 16<<10)
)

// A flood is the callers that load one server.
type flood struct {
	t       *testing.T
	d       daemon
	callers sync.WaitGroup
}

type floodKind struct {
	name  string
	start func(context.Context, *flood)
}

func floods(t *testing.T) []floodKind {
	requests := append(hardRequests(t), hardStreams(t)...)
	stallEverything := func(ctx context.Context, f *flood) {
		f.connect(ctx, 600, f.d.addr, stall("application/grpc", slices.Repeat(everyMethod, 2)))
		f.connect(ctx, 300, f.d.http, stall("application/json", slices.Repeat(everyPath, 6)))
	}
	kinds := []floodKind{
		{"mixed", func(ctx context.Context, f *flood) {
			stallEverything(ctx, f)
			for i, r := range requests {
				f.repeat(ctx, 1, f.sender(ctx, r, i%3))
			}
		}},
		{"stall-everything", stallEverything},
		{"stall-HTTP2", func(ctx context.Context, f *flood) {
			f.connect(ctx, 900, f.d.http, stall("application/json", slices.Repeat(everyPath, 6)))
		}},
		{"idle-connections", func(ctx context.Context, f *flood) {
			f.connect(ctx, 12_000, f.d.addr, openSilently(nil))
		}},
		{"calls-and-then-connections", func(ctx context.Context, f *flood) {
			f.connect(ctx, 50, f.d.addr, openSilently(slices.Repeat([]string{solveMethod}, 1000)))
			time.Sleep(time.Second)
			f.connect(ctx, 3000, f.d.addr, openSilently(nil))
		}},
		{"silent-calls", func(ctx context.Context, f *flood) {
			f.connect(ctx, 900, f.d.addr, openSilently(slices.Repeat([]string{solveMethod}, 256)))
		}},
		{"most-silent-calls", func(ctx context.Context, f *flood) {
			f.connect(ctx, 200, f.d.addr, openSilently(slices.Repeat([]string{solveMethod}, 10_000)))
		}},
	}
	for _, method := range []string{solveMethod, batchMethod, checkMethod, candyv1.BulkService_SolveFile_FullMethodName} {
		kinds = append(kinds, floodKind{"stall-" + path.Base(method), func(ctx context.Context, f *flood) {
			f.connect(ctx, 900, f.d.addr, stall("application/grpc", slices.Repeat([]string{method}, 8)))
		}})
	}
	for _, r := range requests {
		// The calls are divided among gRPC, HTTP/1.1 and HTTP/2.
		kinds = append(kinds, floodKind{r.name, func(ctx context.Context, f *flood) {
			for i := range 10 {
				f.repeat(ctx, 100, f.sender(ctx, r, i%3))
			}
		}})
	}
	return kinds
}

// hardStreams are more of the worst requests, for gRPC alone.
func hardStreams(t *testing.T) []hardRequest {
	refused := &candyv1.Case{Id: strings.Repeat("x", wire.MaxID), Candies: make([]int32, 180)}
	largest := bytes.Repeat(fixture.Must(proto.Marshal(&candyv1.SolveBatchRequest{Cases: []*candyv1.Case{refused}}))(t), wire.MaxCases)
	packed := func(size uint32, count string) []byte {
		cases := &candyv1.PackedCases{Sizes: slices.Repeat([]uint32{size}, wire.MaxCases), Counts: bytes.Repeat([]byte(count), int(size)*wire.MaxCases)}
		return fixture.Must(proto.Marshal(&candyv1.SolveBatchRequest{Packed: cases, Limits: candyv1.Limits_LIMITS_EXTENDED}))(t)
	}
	return []hardRequest{
		{"SolveBatch-packed-largest", batchMethod, packed(127, "\x02\x00"), nil},
		{"SolveBatch-packed-gzipped", batchMethod, gzipped(t, packed(127, "\x03\x00")), nil},
		{"SolveBatch-packed-refusals", batchMethod, packed(0, ""), nil},
		{"SolveBatch-largest", batchMethod, largest, nil},
		{"SolveBatch-gzipped", batchMethod, gzipped(t, largest), nil},
		{"SolveBatch-refusals", batchMethod, bytes.Repeat([]byte("\x0a\x00"), wire.MaxCases), nil},
		{"SolveBatch-empty-cases", batchMethod, bytes.Repeat([]byte("\x0a\x00"), wire.MaxMessage/2), nil},
		{"SolveBatch-segments", batchMethod, protowire.AppendBytes([]byte("\x0a"), bytes.Repeat([]byte("\x12\x01\x02"), wire.MaxMessage/3-2)), nil},
		{"reflection", reflectMethod, protowire.AppendString([]byte("\x22"), "candy.v1.CandyService"), nil},
		{"health", healthMethod, protowire.AppendBytes([]byte("\x0a"), make([]byte, wire.MaxMessage-8)), nil},
		{"Solve-segments", solveMethod, bytes.Repeat([]byte("\x0a\x01\x02"), wire.MaxMessage/3), nil},
		{"Solve-gzipped", solveMethod, gzipped(t, make([]byte, wire.MaxMessage)), gzipped(t, make([]byte, wire.MaxMessage))},
	}
}

// repeat starts some callers, who come back a second after they are turned away.
func (f *flood) repeat(ctx context.Context, callers int, act func()) {
	for range callers {
		f.callers.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(time.Second) {
				act()
			}
		})
	}
}

func (f *flood) connect(ctx context.Context, callers int, addr string, act func(net.Conn)) {
	f.repeat(ctx, callers, func() {
		if conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr); err == nil {
			defer conn.Close()
			defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
			act(conn)
		}
	})
}

// openCalls starts HTTP/2 with no window for responses, and sends the headers of some calls.
func openCalls(w io.Writer, contentType, filler string, paths []string) {
	_, _ = io.WriteString(w, http2.ClientPreface)
	framer := http2.NewFramer(w, nil)
	_ = framer.WriteSettings(http2.Setting{ID: http2.SettingInitialWindowSize})
	var block bytes.Buffer
	encoder := hpack.NewEncoder(&block)
	for i, path := range paths {
		block.Reset()
		for field := range slices.Chunk([]string{":method", "POST", ":scheme", "http", ":authority", "server", ":path", path, "content-type", contentType, "filler", filler}, 2) {
			_ = encoder.WriteField(hpack.HeaderField{Name: field[0], Value: field[1]})
		}
		_ = framer.WriteHeaders(http2.HeadersFrameParam{StreamID: uint32(2*i + 1), BlockFragment: block.Bytes(), EndHeaders: true})
	}
}

// openSilently opens calls in as few bytes as it can, and sends no request.
func openSilently(paths []string) func(net.Conn) {
	var start bytes.Buffer
	openCalls(&start, "application/grpc", "", paths)
	return func(conn net.Conn) {
		_, _ = conn.Write(start.Bytes())
		_, _ = io.Copy(io.Discard, conn)
	}
}

// stall opens calls with large headers. Each announces 4 MiB, sends all that the server's
// windows allow but the last piece, and reads no response. It returns when the connection ends.
func stall(contentType string, paths []string) func(net.Conn) {
	const firstWindow = 65_535
	var start bytes.Buffer
	openCalls(&start, contentType, strings.Repeat("a", 12<<10), paths)
	return func(conn net.Conn) {
		_, _ = conn.Write(start.Bytes())
		framer := http2.NewFramer(conn, conn)
		windows := map[uint32]int{0: firstWindow}
		unsent := map[uint32]int{}
		for i := range paths {
			id := uint32(2*i + 1)
			_ = framer.WriteData(id, false, binary.BigEndian.AppendUint32([]byte{0}, wire.MaxMessage))
			windows[id] = firstWindow - 5
			windows[0] -= 5
			unsent[id] = wire.MaxMessage - len(blankLines)
		}
		for frame, err := framer.ReadFrame(); err == nil; frame, err = framer.ReadFrame() {
			switch frame := frame.(type) {
			case *http2.SettingsFrame:
				if size, isSet := frame.Value(http2.SettingInitialWindowSize); isSet {
					for id := range unsent {
						windows[id] += int(size) - firstWindow
					}
				}
				if !frame.IsAck() {
					_ = framer.WriteSettingsAck()
				}
			case *http2.WindowUpdateFrame:
				windows[frame.StreamID] += int(frame.Increment)
			case *http2.PingFrame:
				_ = framer.WritePing(true, frame.Data)
			case *http2.RSTStreamFrame:
				delete(unsent, frame.StreamID)
			}
			for id := range unsent {
				for size := 1; size > 0; {
					if size = min(unsent[id], windows[id], windows[0], len(blankLines)); size > 0 {
						_ = framer.WriteData(id, false, blankLines[:size])
						unsent[id] -= size
						windows[id] -= size
						windows[0] -= size
					}
				}
			}
		}
	}
}

// asPacked is a compressor for messages that are gzipped already.
type asPacked struct{}

func (asPacked) Type() string { return "gzip" }

func (asPacked) Do(w io.Writer, p []byte) error {
	_, err := w.Write(p)
	return err
}

func isGzipped(b []byte) bool { return bytes.HasPrefix(b, []byte("\x1f\x8b")) }

// sender returns a function that sends the request, and does not read the response. Version 0 is gRPC.
func (f *flood) sender(ctx context.Context, r hardRequest, version int) func() {
	if r.json == nil || version == 0 && r.protobuf != nil {
		var options []grpc.DialOption
		if isGzipped(r.protobuf) {
			options = append(options, grpc.WithCompressor(asPacked{})) //nolint:staticcheck // Its successor is for the whole process.
		}
		conn := dial(f.t, f.d.addr, options...)
		isStream := r.json == nil
		return func() {
			stream, err := conn.NewStream(ctx, &grpc.StreamDesc{ClientStreams: isStream, ServerStreams: isStream}, r.method)
			if err != nil {
				return
			}
			for stream.SendMsg(raw(r.protobuf)) == nil && isStream {
			}
			_, _ = stream.Header()
		}
	}
	body := r.json
	if len(body) > wire.MaxMessage {
		body = gzipped(f.t, body)
	}
	client := httpClient(f.t, max(1, version), nil)
	return func() {
		request := fixture.Must(http.NewRequestWithContext(ctx, http.MethodPost, "http://"+f.d.http+r.method, bytes.NewReader(body)))(f.t)
		request.Header.Set("Content-Type", "application/json")
		if isGzipped(body) {
			request.Header.Set("Content-Encoding", "gzip")
		}
		if response, err := client.Do(request); err == nil && response.StatusCode != http.StatusOK {
			_ = response.Body.Close()
		}
	}
}
