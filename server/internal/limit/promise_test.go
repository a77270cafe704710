package limit

import (
	"context"
	"errors"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/candyring/candyring/internal/fixture"
)

var smallServer = Config{MaxMemory: 256 * mib}

// Promise 1: while there is memory to spare, nobody within the caps is refused or cut off.

func TestNobodyIsRefusedWhileThereIsMemory(t *testing.T) {
	with(t, Config{MaxConnections: 500, MaxStreams: 500}, func(t *testing.T, r *rig) {
		calls := r.uploads(500, mib)
		for _, call := range calls {
			fixture.Must(call.AdmitStream(call.ctx))(t)
		}
		r.garbage.Store(400 * mib)
		time.Sleep(SilenceTimeout - time.Minute)
		if got := picture(calls); strings.Contains(got, "x") || r.Connections() != 500 || r.collections.Load() != 1 {
			t.Errorf("%d connections after %d collections: %s", r.Connections(), r.collections.Load(), got)
		}
	})
}

func TestOnlyTenSilentMinutesEndAConnection(t *testing.T) {
	with(t, Config{}, func(t *testing.T, r *rig) {
		silent, pinging, queued := r.upload(0), r.upload(0), r.upload(0)
		fixture.Must(queued.TakeTurn(queued.ctx, r.Judging, 0))(t)
		for minute := 1; minute <= 30; minute++ {
			fixture.Must(pinging.conn.Meter.Read(strings.NewReader("ping"), make([]byte, 4)))(t)
			time.Sleep(time.Minute + time.Second/4)
			if isClosed := silent.conn.Closed.Err() != nil; isClosed != (minute >= 10) {
				t.Fatalf("after %d minutes, closed is %v", minute, isClosed)
			}
		}
		if silent.ctx.Err() == nil || pinging.ctx.Err() != nil || queued.ctx.Err() != nil {
			t.Errorf("the calls ended with %v, %v and %v", silent.ctx.Err(), pinging.ctx.Err(), queued.ctx.Err())
		}
	})
}

func TestCallsWorkAFewAtATimeAndWaitTheirTurn(t *testing.T) {
	for size, atOnce := range map[int]int{0: 16, SmallBytes: 4, SmallBytes + 1: 8, 4 * mib: 2} {
		with(t, Config{}, func(t *testing.T, r *rig) {
			for _, queue := range []*Queue{r.Judging, r.Solving} {
				began := make(chan int, 40)
				for i, call := range r.uploads(cap(began), 0) {
					go func() {
						end := fixture.Must(call.TakeTurn(call.ctx, queue, size))(t)
						defer end()
						began <- i
						time.Sleep(time.Hour + time.Duration(i))
					}()
					synctest.Wait()
				}
				if len(began) != atOnce || queue.Waiting() != cap(began)-atOnce {
					t.Errorf("of size %d, %d work and %d wait", size, len(began), queue.Waiting())
				}
				for i := range cap(began) {
					if next := <-began; next != i {
						t.Fatalf("call %d came before call %d", next, i)
					}
				}
			}
			time.Sleep(2 * time.Hour)
		})
	}
}

func TestASmallRequestPassesLargeOnes(t *testing.T) {
	with(t, Config{}, func(t *testing.T, r *rig) {
		for _, call := range r.uploads(5, 0) {
			go call.TakeTurn(call.ctx, r.Judging, 4*mib)
		}
		call := r.upload(0)
		if !passes(func() { _, _ = call.TakeTurn(call.ctx, r.Judging, SmallBytes) })() || r.Judging.Waiting() != 3 {
			t.Errorf("%d wait", r.Judging.Waiting())
		}
	})
}

// Promise 2: when memory is short, large calls are told to come back, and then connections are closed.

func TestTheStalledGoFirst(t *testing.T) {
	with(t, smallServer, func(t *testing.T, r *rig) {
		old := r.uploads(15, 4*mib)
		small := r.upload(100)
		fixture.Must(old[0].TakeTurn(old[0].ctx, r.Solving, 0))(t)
		old[1].goSlowly()
		time.Sleep(stallTimeout + time.Second)
		fresh := r.uploads(20, 4*mib)
		time.Sleep(2 * time.Second)
		if got := picture(slices.Concat(old, fresh)); got != "..xxxxxxxxxxxxx"+strings.Repeat(".", 20) || small.ctx.Err() != nil {
			t.Errorf("got %s, and %v for a small call", got, small.ctx.Err())
		}
	})
}

func TestACallerThatTheServerHoldsUpHasNotStalled(t *testing.T) {
	with(t, smallServer, func(t *testing.T, r *rig) {
		call := r.upload(mib)
		defer r.pauseReclaiming(r.memory.high)()
		go call.conn.AfterRead(mib)
		time.Sleep(2 * stallTimeout)
		if _, large := r.snapshot(); large[0].isStalled {
			t.Error("it counts as stalled")
		}
	})
}

func TestTheNewestGoNext(t *testing.T) {
	with(t, smallServer, func(t *testing.T, r *rig) {
		idle := r.connect()
		calls := r.uploads(36, 4*mib)
		time.Sleep(2 * time.Second)
		got := picture(calls)
		if !regexp.MustCompile(`^\.{15,}x+$`).MatchString(got) || r.refused(Memory) != strings.Count(got, "x") || idle.Closed.Err() != nil {
			t.Errorf("got %s, with %d refusals; an idle connection has %v", got, r.refused(Memory), idle.Closed.Err())
		}
	})
}

func TestACallThatIsShedFromTheJudgesQueueSaysSo(t *testing.T) {
	with(t, smallServer, func(t *testing.T, r *rig) {
		for _, call := range r.uploads(36, 0) {
			go call.TakeTurn(call.ctx, r.Judging, 4*mib)
			synctest.Wait()
			call.send(4 * mib)
		}
		time.Sleep(2 * time.Second)
		if r.refused(Judge) == 0 || r.refused(Memory) > 0 {
			t.Errorf("got %v", r.refusals)
		}
	})
}

func TestAnUnreadResponseEndsItsConnection(t *testing.T) {
	with(t, smallServer, func(t *testing.T, r *rig) {
		var conns, others []*Conn
		for range 36 {
			call := r.upload(0)
			call.Allocated(4 * mib)
			call.Sending()
			call.End()
			r.hold(call.conn.Closed, 3*mib)
			conns = append(conns, call.conn)
			others = append(others, r.upload(mib).conn)
		}
		time.Sleep(2 * time.Second)
		if r.InUse() > r.memory.low || countClosed(conns[:15])+countClosed(others) > 0 {
			t.Errorf("%d MB are in use, and %d connections are closed", r.InUse()/mib, countClosed(conns))
		}
	})
}

// Each flood goes on for 10 s, and takes 64 MiB more each 100 ms if the gates let it.
func TestOldCallersFinishAndMemoryHoldsInAFlood(t *testing.T) {
	for name, grow := range map[string]func(*rig){
		"large calls": func(r *rig) {
			for range 16 {
				if call := r.upload(0); call.conn.AfterRead(4*mib) == nil {
					call.send(4 * mib)
				}
			}
		},
		"idle connections": func(r *rig) {
			for range 1024 {
				r.connect()
			}
		},
		"silent calls": func(r *rig) {
			for range 8 {
				conn := r.connect()
				for i := 0; i < 256 && conn.BeforeCall() == nil; i++ {
					r.hold(r.call(conn, true).ctx, callBytes)
				}
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			with(t, smallServer, func(t *testing.T, r *rig) {
				// These have moved far more than they hold.
				var old []caller
				for range 10 {
					old = append(old, r.upload(0))
					move(old[len(old)-1].conn, 16*mib)
					old[len(old)-1].goSlowly()
				}
				old = append(old, r.upload(0))
				sent := old[10].goSlowly()
				time.Sleep(2 * time.Second)
				var peak int64
				for start := time.Now(); time.Since(start) < 10*time.Second; time.Sleep(100 * time.Millisecond) {
					grow(r)
					peak = max(peak, r.InUse())
				}
				if got := picture(old); got != "..........." || sent.Load() < 200_000 || peak > r.memory.ceiling+8*mib || r.refused(Memory) == 0 {
					t.Errorf("got %s, with %d bytes sent, a peak of %d MB and %v", got, sent.Load(), peak/mib, r.refusals)
				}
			})
		})
	}
}

func TestAnOldCallerGoesOnInAShortageThatDoesNotEnd(t *testing.T) {
	with(t, Config{}, func(t *testing.T, r *rig) {
		sent := r.upload(mib).goSlowly()
		flooder := r.connect()
		r.Heap.Collect = func() {
			if r.live.Load() < r.memory.low && t.Context().Err() == nil {
				newcomer := r.call(flooder, false)
				newcomer.update(func() { newcomer.bytes = r.memory.low })
				r.hold(newcomer.ctx, r.memory.high)
			}
		}
		r.Heap.Collect()
		r.take(measureBytes)
		time.Sleep(10 * time.Second)
		if sent.Load() < 250_000 {
			t.Errorf("it sent %d bytes", sent.Load())
		}
	})
}

func TestThenNewStreamsAreRefusedAndTheIdlestConnectionsClosed(t *testing.T) {
	with(t, smallServer, func(t *testing.T, r *rig) {
		var conns []*Conn
		for range 1000 {
			conn := r.connect()
			r.hold(conn.Closed, connBytes)
			conns = append(conns, conn)
		}
		time.Sleep(time.Minute)
		active := r.call(conns[0], false)
		r.live.Add(15 * mib)
		r.take(measureBytes)
		synctest.Wait()
		if _, err := active.AdmitStream(active.ctx); !errors.As(err, new(FullError)) {
			t.Errorf("a new stream got %v", err)
		}
		time.Sleep(time.Second)
		fixture.Must(active.AdmitStream(active.ctx))(t)
		if countClosed(conns[1:252]) != 251 || countClosed(conns[500:]) > 0 || active.ctx.Err() != nil {
			t.Errorf("%d are closed", countClosed(conns))
		}
	})
}

func TestAFewActiveConnectionsDoNotPayForTheOldestCalls(t *testing.T) {
	for _, test := range []struct {
		name   string
		unseen func(watermarks) int64 // what the last call takes, beyond its bytes
		want   string
	}{
		{"under the high mark", func(m watermarks) int64 { return (m.low + m.high) / 2 }, "...."},
		{"over it", func(m watermarks) int64 { return m.high }, "...x"},
	} {
		with(t, Config{}, func(t *testing.T, r *rig) {
			calls := r.uploads(4, mib)
			asker := r.connect()
			go func() {
				for asker.Closed.Err() == nil {
					_, call := asker.Open(t.Context(), true)
					call.End()
					select {
					case <-time.After(minIdle / 5):
					case <-asker.Closed.Done():
					}
				}
			}()
			r.hold(calls[3].ctx, test.unseen(r.memory.watermarks))
			r.pauseReclaiming(r.memory.low)()
			time.Sleep(time.Second)
			if got := picture(calls); got != test.want || asker.Closed.Err() != nil || r.memory.large.isClosed.Load() {
				t.Errorf("%s: calls %s, the connection: %v, paused: %v", test.name, got, asker.Closed.Err(), r.memory.large.isClosed.Load())
			}
		})
	}
}

func TestAtTheCapTheIdlestConnectionIsClosed(t *testing.T) {
	with(t, Config{MaxConnections: 4}, func(t *testing.T, r *rig) {
		slow, used, idlest := r.upload(mib), r.upload(0), r.upload(0)
		slow.goSlowly()
		time.Sleep(time.Second)
		used.Allocated(0)
		unused := r.connect()
		time.Sleep(time.Second)
		for _, want := range []*Conn{unused, idlest.conn, used.conn} {
			wasOpen := want.Closed.Err() == nil
			r.call(r.connect(), false)
			if !wasOpen || want.Closed.Err() == nil || r.Connections() != 4 {
				t.Fatalf("another was closed, or none; %d are open", r.Connections())
			}
		}
		// A new connection is given a moment.
		start := time.Now()
		r.connect()
		if waited := time.Since(start); waited < minIdle/2 || waited > minIdle+time.Millisecond || slow.ctx.Err() != nil || !used.wasRefused() || r.refused(Connections) != 4 {
			t.Errorf("after %v: %v, and %v for the slow caller", waited, r.refusals, slow.ctx.Err())
		}
	})
}

func TestAtTheCapOfBusyConnectionsTheOlderHalfStays(t *testing.T) {
	with(t, Config{MaxConnections: 4}, func(t *testing.T, r *rig) {
		calls := r.uploads(4, mib)
		for _, call := range calls {
			call.goSlowly()
		}
		r.connect()
		if got := picture(calls); got != "...x" && got != "..x." {
			t.Errorf("got %s", got)
		}
	})
}

func TestAStreamPastTheCapWaitsForASecond(t *testing.T) {
	with(t, Config{MaxStreams: 1}, func(t *testing.T, r *rig) {
		call := r.upload(0)
		release := fixture.Must(call.AdmitStream(call.ctx))(t)
		start := time.Now()
		_, err := call.AdmitStream(call.ctx)
		if full, _ := errors.AsType[FullError](err); full.Cap != Streams || time.Since(start) != time.Second {
			t.Errorf("got %v after %v", err, time.Since(start))
		}
		time.AfterFunc(time.Second/2, release)
		fixture.Must(call.AdmitStream(call.ctx))(t)
	})
}

// Promises 3 and 4: small calls are answered, and nothing else takes memory while that is short.

func TestWhileMemoryIsShortOnlySmallThingsGoOn(t *testing.T) {
	for _, isNearlyGone := range []bool{false, true} {
		with(t, smallServer, func(t *testing.T, r *rig) {
			call := r.upload(0)
			inUse := map[bool]int64{false: r.memory.high, true: r.memory.ceiling}[isNearlyGone]
			resume := r.pauseReclaiming(inUse)
			defer resume()
			waits := map[string]func() bool{
				"small read": passes(func() { _ = call.conn.AfterRead(smallRead) }),
				"small call": passes(func() { _ = call.conn.AdmitCall() }),
				"small turn": passes(func() { _, _ = call.TakeTurn(call.ctx, r.Solving, SmallBytes) }),
				"large read": passes(func() { _ = call.conn.AfterRead(smallRead + 1) }),
				"large turn": passes(func() { _, _ = call.TakeTurn(call.ctx, r.Solving, SmallBytes+1) }),
			}
			for name, hasPassed := range waits {
				if want := strings.HasPrefix(name, "small") && !isNearlyGone; hasPassed() != want {
					t.Errorf("at %d MB, a %s passed: %v", inUse/mib, name, !want)
				}
			}
			discarded := r.Track(t.Context())
			discarded.IsDiscarding.Store(true)
			fixture.Check(t, discarded.AfterRead(mib))
			resume()
			for name, hasPassed := range waits {
				if !hasPassed() {
					t.Errorf("a %s still waits", name)
				}
			}
		})
	}
}

func TestWhatIsMadeIsMeasured(t *testing.T) {
	with(t, smallServer, func(t *testing.T, r *rig) {
		call := r.upload(0)
		r.garbage.Store(r.memory.high)
		call.Allocated(measureBytes)
		synctest.Wait()
		if r.collections.Load() != 1 {
			t.Errorf("%d collections", r.collections.Load())
		}
	})
}

func TestWhileMemoryIsShortConnectionsMayTakeOnlyHalf(t *testing.T) {
	with(t, smallServer, func(t *testing.T, r *rig) {
		r.connect()
		defer r.pauseReclaiming(r.memory.ceiling)()
		for range r.memory.high / 2 / connBytes {
			fixture.Must(r.Accept(t.Context()))(t)
		}
		if passes(func() { _, _ = r.Accept(t.Context()) })() {
			t.Error("one more was accepted")
		}
	})
}

func TestOnlyAFewCallsOfAConnectionWaitForMemory(t *testing.T) {
	with(t, smallServer, func(t *testing.T, r *rig) {
		conn := r.connect()
		defer r.pauseReclaiming(r.memory.ceiling)()
		for range maxPaused + 3 {
			go conn.AdmitCall()
			synctest.Wait()
		}
		if r.refused(Memory) != 3 {
			t.Errorf("got %v", r.refusals)
		}
	})
}

func TestASmallSolveIsNotShedForWhatSharesItsConnection(t *testing.T) {
	with(t, smallServer, func(t *testing.T, r *rig) {
		calls := r.uploads(35, 4*mib)
		solve := r.call(calls[0].conn, true)
		calls[0].send(16 * mib)
		r.take(measureBytes)
		time.Sleep(essentialTime / 2)
		if got := picture(calls); !strings.HasSuffix(got, "x") || solve.ctx.Err() != nil {
			t.Errorf("got %s, and %v", got, solve.ctx.Err())
		}
	})
}

func TestAGateWakesItsWaitersOneByOneInTheOrderOfRank(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var g gate
		g.close()
		var order []int64
		leaving, leave := context.WithCancel(t.Context())
		go g.pass(leaving, nil, 0, func() {})
		for _, rank := range []int64{3, 1, 4, 2} {
			takes := 0
			go g.pass(t.Context(), nil, rank, func() {
				if takes++; takes == 2 {
					order = append(order, rank)
				}
				if rank == 3 {
					g.close()
				}
			})
		}
		synctest.Wait()
		leave()
		synctest.Wait()
		g.open()
		synctest.Wait()
		if !slices.Equal(order, []int64{1, 2, 3}) {
			t.Errorf("got %v", order)
		}
	})
}

func TestARevokedCallDoesNotWaitAtTheGate(t *testing.T) {
	with(t, smallServer, func(t *testing.T, r *rig) {
		call := r.upload(0)
		defer r.pauseReclaiming(r.memory.high)()
		hasPassed := passes(func() { _ = call.conn.AfterRead(mib) })
		synctest.Wait()
		call.revoke()
		if !hasPassed() {
			t.Error("its reader still waits")
		}
	})
}

func TestAnEmbeddersOwnHeapCostsNoCallerOf64(t *testing.T) {
	with(t, smallServer, func(t *testing.T, r *rig) {
		r.Heap.IsShared = true
		r.live.Add(4096 * mib)
		calls := r.uploads(64, 4*mib)
		for range 1000 {
			r.call(r.connect(), true)
		}
		start := time.Now()
		for _, call := range calls {
			fixture.Check(t, call.conn.AfterRead(4*mib))
		}
		if got := picture(calls); strings.Contains(got, "x") || time.Since(start) > 0 {
			t.Errorf("got %s after %v", got, time.Since(start))
		}
		calls = append(calls, r.uploads(100, 4*mib)...)
		time.Sleep(2 * time.Second)
		if got := picture(calls); !regexp.MustCompile(`^\.{64,80}x`).MatchString(got) || r.collections.Load() > 0 {
			t.Errorf("got %s, with %d collections", got, r.collections.Load())
		}
	})
}

func TestAnEmbeddersLightStreamsPast64CostNoConnection(t *testing.T) {
	with(t, Config{}, func(t *testing.T, r *rig) {
		r.Heap.IsShared = true
		r.live.Add(4096 * mib)
		conn := r.connect()
		var calls []caller
		for range 200 {
			calls = append(calls, r.call(conn, false))
		}
		move(conn, 2*SmallBytes)
		time.Sleep(time.Second / 2)
		r.take(measureBytes)
		pausesSmallCalls := r.memory.small.isClosed.Load()
		time.Sleep(time.Second)
		if got := picture(calls); !regexp.MustCompile(`^\.{64}x+$`).MatchString(got) || conn.Closed.Err() != nil || pausesSmallCalls {
			t.Errorf("got %s, and %v; small calls paused: %v", got, conn.Closed.Err(), pausesSmallCalls)
		}
	})
}

func TestTheDefaults(t *testing.T) {
	l := New(Config{Workers: 6, MaxConnections: 1 << 30})
	if l.MaxMemory != (1024+128)*mib || l.MaxStreams != 10_000 || l.MaxConnections != min(1<<30, connectionsAllowed()) {
		t.Errorf("got %+v", l.Config)
	}
	l.Heap.Collect() // The garbage of other tests would otherwise go while we measure.
	l.Heap.Collect()
	before := l.Heap.Size()
	held := make([]byte, 64*mib)
	if grown := l.Heap.Size() - before; grown < 32*mib {
		t.Errorf("64 MiB are measured as %d", grown)
	}
	runtime.KeepAlive(held)
}

// gRPC may drop a response without a word. The collector must then be able to find it.
func TestAnEndedCallKeepsNothingOfItsContext(t *testing.T) {
	l := New(Config{Workers: 1})
	defer l.Close()
	type key struct{}
	stream := new([64]byte)
	found := weak.Make(stream)
	_, call := l.Track(t.Context()).Open(context.WithValue(context.Background(), key{}, stream), false)
	call.Sending()
	call.End()
	runtime.GC()
	if found.Value() != nil {
		t.Error("the stream is still reachable")
	}
}
