// Package admission bounds a server's memory, and shares it fairly. It has one idea:
//
// Whatever takes memory needs a seat in a room. If the seats are taken, it waits in the room's
// line, and the next seat goes to the caller who has gone longest without one. A caller who
// keeps the server waiting loses its seat as soon as someone else needs it.
//
// The package knows no transport.
// The server tells it when a caller has stalled, and how to evict that caller.
package admission

import (
	"math"
	"time"
)

// Rooms holds all of a server's caps. docs/production.md adds them up to its worst-case memory.
// Each kind of call has its own rooms, so that no kind can keep another out.
type Rooms struct {
	// Connections has more seats than the rooms for calls have together. So some connection
	// has no call, and can be evicted for a new one.
	Connections *Room

	Solve, Health, Watch, Reflection Kind

	// A seat in Streams covers one request, or its response. Each further one needs a seat in Requests.
	Streams, Requests *Room
	// Solving is for large requests, which are in memory twice while they are solved.
	Solving *Room
	// Depth is the most requests that one stream may have.
	Depth int

	// A seat in Judge covers a call whose request and response may each be 4 MiB.
	// SmallBodies and LargeBodies do the same where a request's size is known before it has a seat.
	Judge, SmallBodies, LargeBodies *Room
	// Judging is for working on a large request to the judge, which takes several times its size.
	Judging *Room
	// Diagnoses shares the processors among the searches for a contestant's mistakes.
	Diagnoses *Room

	// Starts is for reading enough of a request to know whether it is small, where the transport allows that.
	Starts *Room
	// Refusals is for replies to calls that got no other seat, where those can be left unread.
	Refusals *Room

	// Others is for the services of a program that embeds the server. It has no cap,
	// and only shows that their connections are in use.
	Others *Room
}

// A Kind holds the rooms for one kind of call whose messages are small once they have been decoded.
type Kind struct {
	// Calls has a seat for each call, until its responses have left the process.
	Calls *Room
	// Uploads has a seat for each message that is arriving. Until it is here, it may turn out to be 4 MiB.
	Uploads *Room
}

const (
	// maxWait is shorter than the silence after which the SDK takes a server for frozen.
	maxWait = 10 * time.Second
	// streamWait is short, because a caller may not want to wait. One that comes back keeps its turn.
	streamWait = 250 * time.Millisecond

	// UploadGrace is how long a small message may take to arrive, if the server needs its seat.
	UploadGrace = 500 * time.Millisecond
	// judgePatience is how long 4 MiB may take to arrive or to leave, if the server needs its seat.
	judgePatience = 3 * time.Second
	// streamPatience is how long a stream may be silent or deaf, if the server needs its seat.
	streamPatience = 15 * time.Second
)

// NewRooms returns the rooms of a server with this many workers and batch streams.
func NewRooms(workers, streams int) *Rooms {
	depth := max(8, 2*workers)
	health := newKind("health checks", 32, 96, 4)
	return &Rooms{
		Connections: &Room{
			What: "connections", Seats: 960 + max(64, streams), Line: 16,
			Wait: maxWait, Grace: time.Second, Patience: 100 * time.Millisecond,
		},
		Solve:  newKind("Solve calls", 256, 768, 8),
		Health: health,
		Watch: Kind{
			Calls:   &Room{What: "health watches", Seats: 256, Patience: time.Second},
			Uploads: health.Uploads,
		},
		Reflection: newKind("reflection calls", 32, 96, 4),
		Streams: &Room{
			What: "batch streams (max-streams)", Seats: streams, Line: 128,
			Wait: streamWait, Patience: streamPatience,
		},
		Requests: &Room{What: "further requests", Seats: 2 * depth, Patience: streamPatience},
		Solving:  &Room{What: "large requests", Seats: depth, Line: math.MaxInt, Wait: math.MaxInt64},
		Depth:    depth,

		Judge:       newJudgeRoom("judge calls", 16),
		SmallBodies: newJudgeRoom("small judge calls", 16),
		LargeBodies: newJudgeRoom("large requests", 8),
		Judging:     &Room{What: "large texts", Seats: depth / 2, Line: math.MaxInt, Wait: math.MaxInt64},
		Diagnoses:   &Room{What: "diagnoses", Seats: workers, Line: math.MaxInt, Wait: time.Second},
		Starts:      &Room{What: "starting requests", Seats: 256, Line: 768, Wait: maxWait, Patience: UploadGrace},
		Refusals:    &Room{What: "unread refusals", Seats: 64, Line: 256, Wait: maxWait, Patience: time.Second},

		Others: &Room{What: "calls", Seats: math.MaxInt},
	}
}

func newJudgeRoom(what string, seats int) *Room {
	return &Room{What: what, Seats: seats, Line: 240, Wait: maxWait, Patience: judgePatience}
}

func newKind(what string, calls, line, uploads int) Kind {
	return Kind{
		Calls: &Room{What: what, Seats: calls, Line: line, Wait: maxWait, Patience: time.Second},
		// The seats in Calls bound this line. A caller can send a small message while it waits,
		// so after a long wait it needs little patience.
		Uploads: &Room{
			What: "arriving messages", Seats: uploads, Line: math.MaxInt,
			Wait: maxWait, Grace: UploadGrace, Patience: UploadGrace / 10,
		},
	}
}
