package engine

import (
	"context"

	"github.com/candyring/candyring/internal/judgefile"
)

// A Feed is a job on one input that its caller gives in parts, cut anywhere. Between
// the parts it has no goroutine and no block, so a server can wait for many slow inputs at once.
type Feed struct {
	run     *run
	decoder *judgefile.PartDecoder
}

// Feed starts a job that has no Inputs. Its events go to handle, and end with the input's End.
func (j *Job) Feed(handle Handler) *Feed {
	j.Inputs = []Input{{Name: "the input"}}
	return &Feed{run: newRun(j, handle), decoder: judgefile.NewPartDecoder()}
}

// Write works on the next part on every worker. It returns when
// the handler has had every case that is complete. Its errors are those of Job.Run.
func (f *Feed) Write(ctx context.Context, part []byte, isLast bool) error {
	r := f.run
	s := newStream(ctx, r.job, 0)
	defer s.close()
	s.isPart = true
	s.part = f.decoder.Decode(part, isLast)
	r.source.restart(s, r.job.evenBlockSize(ctx, len(s.part)))
	r.framing.hasMoreParts = !isLast
	_, err := r.workAll(ctx)
	r.framing.trim()
	return err
}

// evenBlockSize divides some text so that the workers finish it together.
func (j *Job) evenBlockSize(ctx context.Context, text int) int {
	if j.blockSize > 0 {
		return j.blockSize
	}
	workers := j.concurrency(ctx)
	blocksEach := text/(workers*defaultBlockSize) + 1
	return max(text/(workers*blocksEach)+1, minBlockSize)
}
