package submission

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/text/encoding"

	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/files/archive"
	"github.com/candyring/candyring/internal/files/safefile"
	"github.com/candyring/candyring/internal/grader/build"
	"github.com/candyring/candyring/internal/grader/roster"
)

// Limits on the sources that one contestant hands in.
const (
	maxSources     = 200 // files, including headers
	maxSourceBytes = 4 << 20
)

// A Submission is what one contestant has handed in.
type Submission struct {
	Name string
	ID   string // empty unless the download gives one
	// Platform is the one of Platforms that gave the name and the id.
	Platform string
	IsLate   bool // by the platform's own mark
	// Match says whose it is, if there is a roster.
	roster.Match
	// PartialNames are those of its entries that show the row only as part of a longer run of letters.
	PartialNames []string
	// Others are further sets of outputs for the same row. The best counts.
	Others []*Submission

	files      []handedIn
	encoding   encoding.Encoding
	hasEarlier bool // attempts, which do not count
}

type handedIn struct {
	name  string // within the submission
	alias string // a further name that the contestant's other files may know it by
	entry string // its name in the download, unless it is in a folder
	file  *files.File
	// linksOutside is true of a link to anything but the contestant's own files.
	linksOutside bool
}

func (f handedIn) mayHoldProgram() bool { return build.IsSource(f.name) || isArchive(f.name) }

// addEntry takes a folder's files, or a file under the names that its label gives.
func (s *Submission) addEntry(e *entry, l label) {
	s.IsLate = s.IsLate || l.isLate
	for name, file := range e.tree {
		f := handedIn{name: name, file: file}
		if !e.isFolder {
			f.name = l.file
			f.alias = l.alias
			f.entry = e.name
		}
		f.linksOutside = file.Link == files.Outside || file.Link != "" && !strings.HasPrefix(file.Link, e.own)
		folders, base := path.Split(f.name)
		isOwnWork := !slices.ContainsFunc(strings.Split(folders, "/"), isClutter) && !isSystemFile(base)
		if isOwnWork && !isInVirtualEnvironment(e.tree, name) {
			s.files = append(s.files, f)
		}
	}
}

// EntryOf returns the name in the download of the file that is or holds one of the submission's, or "".
func (s *Submission) EntryOf(name string) (entry string, isArchive bool) {
	for _, f := range s.files {
		if name == f.name || name == f.alias || strings.HasPrefix(name, f.name+"/") {
			return f.entry, len(name) > len(f.name)
		}
	}
	return "", false
}

// isInVirtualEnvironment knows Python's environments by their own file, whatever their folder is called.
func isInVirtualEnvironment(tree files.Tree, name string) bool {
	for dir := path.Dir(name); dir != path.Dir(dir); dir = path.Dir(dir) {
		isInstalled := slices.Contains([]string{"bin", "scripts", "lib", "include"}, files.FoldCase(path.Base(dir)))
		if isInstalled && tree[path.Join(path.Dir(dir), "pyvenv.cfg")] != nil {
			return true
		}
	}
	return false
}

// isSystemFile is true of a hidden file, unless it may be a
// source that was saved with no name, such as ".cpp".
func isSystemFile(name string) bool {
	return strings.HasPrefix(name, "._") || strings.HasPrefix(name, ".") && !build.IsNeeded(name)
}

// Contents is what a submission holds, with its inner archives opened.
type Contents struct {
	// Needed are the files that a build may need, and Others the names of the rest.
	Needed build.Files
	Others []string
	// Unread is why the first file that was left out could not be read. The rest may still hold a program.
	// It is a *build.Failure if the fault is the contestant's.
	Unread error
}

// Read reads the submission. It fails if that is past one of our limits.
func (s *Submission) Read(ctx context.Context) (Contents, error) {
	r := &sourceReader{needed: build.Files{}, aliases: build.Files{}}
	w := &walker{encoding: s.encoding, isNeeded: build.IsNeeded, take: r.add}
	defer w.close()
	err := w.addAll(ctx, s.files, 0)
	for alias, content := range r.aliases {
		if _, isTaken := r.needed[alias]; !isTaken {
			r.needed[alias] = content
		}
	}
	return Contents{Needed: r.needed, Others: w.others, Unread: w.unread}, err
}

// A sourceReader holds the sources and headers that have been read.
type sourceReader struct {
	needed, aliases build.Files
	bytes           int
}

func (r *sourceReader) add(f handedIn) error {
	if len(r.needed) == maxSources {
		return archive.LimitError(fmt.Sprintf("more than %d sources and headers", maxSources))
	}
	content, err := f.file.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	source, err := io.ReadAll(io.LimitReader(content, int64(maxSourceBytes-r.bytes+1)))
	if err != nil {
		return err
	}
	r.bytes += len(source)
	if r.bytes > maxSourceBytes {
		return archive.LimitError(fmt.Sprintf("more than %d MiB of sources and headers", maxSourceBytes>>20))
	}
	r.needed.Add(f.name, source)
	if f.alias != "" {
		r.aliases[f.alias] = source
	}
	return nil
}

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
