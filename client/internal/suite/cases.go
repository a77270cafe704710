package suite

import (
	"context"
	"errors"
	"io"

	"github.com/candyring/candyring/internal/judgefile"
)

// Cases calls yield with each case of the file, until that returns an error. It
// returns nil at the end of the file, and a *judgefile.Error for a fault in its text.
func (f *File) Cases(ctx context.Context, options judgefile.Options, yield func(*judgefile.Case) error) error {
	return f.Watch(ctx, options, Watcher{}, yield)
}

// A Watcher follows the reading of a file. Its functions may be nil.
type Watcher struct {
	// Read is told of the bytes that are read.
	Read func(n int)
	// Starved is called while a Live file has no more to read, at most once in 2 ms.
	Starved func() error
}

// Watch is Cases with a Watcher.
func (f *File) Watch(ctx context.Context, options judgefile.Options, watcher Watcher, yield func(*judgefile.Case) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	source, damage := io.Reader(nil), func() error { return nil }
	if f.Live {
		source = readAhead(ctx, f, watcher.Starved)
	} else {
		content, err := f.Open()
		if err != nil {
			return err
		}
		defer content.Close()
		source, damage = content, content.Damage
	}
	reader := judgefile.NewReader(readerFunc(func(p []byte) (int, error) {
		if ctx.Err() != nil {
			return 0, context.Cause(ctx)
		}
		n, err := source.Read(p)
		if watcher.Read != nil {
			watcher.Read(n)
		}
		return n, err
	}), options)

	for {
		c, err := reader.Next()
		if err == nil {
			if err := yield(c); err != nil {
				return err
			}
			continue
		}
		if _, text := errors.AsType[*judgefile.Error](err); text {
			if damaged := damage(); damaged != nil {
				return damaged
			}
		} else if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
