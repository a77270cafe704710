package submission

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/text/encoding"

	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/files/archive"
	"github.com/candyring/candyring/internal/files/safefile"
	"github.com/candyring/candyring/internal/grader/build"
)

// Limits on the archives that one contestant hands in.
const (
	maxNesting  = 3 // archives within archives
	maxArchives = 20
	maxUnpacked = 512 << 20 // bytes, of all those archives together
)

// A walker goes through a submission and its inner archives, and takes the files that are needed.
type walker struct {
	encoding encoding.Encoding
	isNeeded func(name string) bool
	take     func(handedIn) error

	others   []string // the names of the rest
	unread   error    // as in Contents
	listings []*files.Listing
	archives int
	unpacked int64
}

func (w *walker) close() {
	for _, listing := range w.listings {
		listing.Close()
	}
}

var (
	errLeadsOut  = errors.New("a link that leads out of the submission")
	errPastLimit = errors.New("the submission is past a limit of ours")
)

func (w *walker) addAll(ctx context.Context, all []handedIn, nesting int) error {
	slices.SortStableFunc(all, func(a, b handedIn) int { return files.CompareNames(a.name, b.name) })
	for _, f := range all {
		var err error
		switch {
		case f.file.Unlisted != nil:
			err = f.file.Unlisted
		case !w.isNeeded(f.name) && !isArchive(f.name):
			w.others = append(w.others, f.name)
		case f.linksOutside:
			err = errLeadsOut
		case isArchive(f.name):
			err = w.addArchive(ctx, f, nesting+1)
		default:
			err = w.take(f)
		}
		_, isLimit := errors.AsType[archive.LimitError](err)
		switch {
		case errors.Is(err, errPastLimit) || ctx.Err() != nil:
			return cmp.Or(ctx.Err(), err)
		case isLimit:
			return fmt.Errorf("%w: %s: %s", errPastLimit, f.name, causeOf(f, err))
		case err != nil && isOurs(err, nesting):
			w.unread = err // It outranks a failure, because the file may be the program.
		case err != nil:
			w.unread = cmp.Or(w.unread, failureOf(f, err))
		}
	}
	return nil
}

// isOurs reports whether an error in reading a file must not count against its contestant.
// At the top, a file is read from the download, which the contestant did not make.
func isOurs(err error, nesting int) bool {
	_, fromSystem := errors.AsType[syscall.Errno](err)
	_, inReading := errors.AsType[*files.ReadError](err)
	cannotUnpack := errors.Is(err, archive.ErrMethod) || errors.Is(err, safefile.ErrNoTemp)
	inDownload := inReading && nesting == 0 && !errors.Is(err, archive.ErrBrokenLink)
	return fromSystem || cannotUnpack || inDownload
}

// causeOf leaves out the file's path, which an error may start with.
func causeOf(f handedIn, err error) string { return strings.TrimPrefix(err.Error(), f.file.Name+": ") }

func failureOf(f handedIn, err error) error {
	failure := build.NewFailure(build.Unreadable, causeOf(f, err), f.name)
	failure.NoSource = true
	return failure
}

func (w *walker) addArchive(ctx context.Context, f handedIn, nesting int) error {
	w.archives++
	switch {
	case nesting > maxNesting:
		return archive.LimitError(fmt.Sprintf("archives are nested more than %d deep", maxNesting))
	case w.archives > maxArchives:
		return archive.LimitError(fmt.Sprintf("more than %d archives", maxArchives))
	}
	listing, err := f.file.Unpack(ctx, w.encoding, maxUnpacked)
	if errors.Is(err, archive.ErrNotArchive) {
		w.others = append(w.others, f.name)
		return nil
	}
	if err != nil {
		return err
	}
	w.listings = append(w.listings, listing)
	var inner Submission
	inner.addEntry(folderEntry(f.name, listing), label{})
	for i := range inner.files {
		inner.files[i].name = f.name + "/" + inner.files[i].name
	}
	for _, file := range listing.Tree {
		w.unpacked += file.Size
	}
	if w.unpacked > maxUnpacked {
		return archive.TooLarge(maxUnpacked)
	}
	return w.addAll(ctx, inner.files, nesting)
}
