package diagnose

import "github.com/candyring/candyring/internal/mistake"

// maxWork is a few seconds of playing, in children times rounds. After that a search gives up.
const maxWork = 1_500_000_000

// A budget ends a search, even in the middle of a game.
type budget struct {
	work int
	stop <-chan struct{}
}

// spend watches a game, and counts its latest round.
func (b *budget) spend(g *mistake.Game) {
	b.work += len(g.Held)
	if b.isSpent() {
		g.Abandon()
	}
}

func (b *budget) isSpent() bool { return b.work > maxWork || b.isStopped() }

func (b *budget) isStopped() bool {
	select {
	case <-b.stop:
		return true
	default:
		return false
	}
}
