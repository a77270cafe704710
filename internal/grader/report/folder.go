package report

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/files/safefile"
	"github.com/candyring/candyring/internal/grader"
)

// The entries of a report's folder.
const (
	indexFile     = "index.html"
	pagesFolder   = "contestants"
	gradebookFile = "gradebook.csv"
	workbookFile  = "gradebook.xlsx"
	uploadFolder  = "upload"
	marksFile     = uploadFolder + "/marks" // and the roster's extension
	feedbackFile  = uploadFolder + "/feedback.zip"
	earlierFolder = "earlier" // holds the earlier reports, in folders numbered from 1
)

// The starts of a report's files. They tell them from the user's own files of the same name.
const (
	pageStart      = `<!doctype html><meta charset="utf-8"><meta name="generator" content="candy">`
	gradebookStart = "\uFEFFname,id,accepted,total,percent,cause"
)

// CheckFolder returns an error unless a report can be written in a folder without any loss.
func CheckFolder(dir string) error {
	if _, err := earlierReport(dir); err != nil {
		return err
	}
	return safefile.CheckWritable(dir)
}

// earlierReport returns the entries of the report in a folder. It fails if the folder holds anything else.
func earlierReport(dir string) (entries []string, err error) {
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err == nil && !info.IsDir():
		return nil, errors.New(dir + " is a file; a report needs a folder")
	}
	folder := os.DirFS(dir)
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", dir, err)
		case name == ".":
			return nil
		case path.Dir(name) == earlierFolder && entry.IsDir() && files.AllDigits(entry.Name()):
			return fs.SkipDir
		case !isOurs(folder, name, entry):
			return fmt.Errorf("%s holds %s, which is no part of an earlier report; choose another folder", dir, name)
		case path.Dir(name) == "." && name != earlierFolder && name != finderFile:
			entries = append(entries, name)
		}
		return nil
	})
	return entries, err
}

func isOurs(folder fs.FS, name string, entry fs.DirEntry) bool {
	isPage, _ := path.Match(pagesFolder+"/*.html", name)
	switch {
	case !entry.Type().IsRegular():
		return entry.IsDir() && (name == pagesFolder || name == earlierFolder || name == uploadFolder)
	case name == gradebookFile: // A spreadsheet may have saved it in another form.
		return startsWith(folder, name, gradebookStart) || startsWith(folder, indexFile, pageStart)
	case name == workbookFile || name == feedbackFile || strings.TrimSuffix(name, path.Ext(name)) == marksFile:
		return startsWith(folder, indexFile, pageStart)
	case name == indexFile || isPage:
		return startsWith(folder, name, pageStart)
	}
	return entry.Name() == finderFile
}

// finderFile is what the Finder leaves in any folder that it has shown.
const finderFile = ".DS_Store"

// nextEarlier returns the path, within a report's folder, to which its present report would move.
func nextEarlier(dir string) string {
	entries, _ := os.ReadDir(filepath.Join(dir, earlierFolder))
	last := 0
	for _, entry := range entries {
		number, _ := strconv.Atoi(entry.Name())
		last = max(last, number)
	}
	return filepath.Join(earlierFolder, strconv.Itoa(last+1))
}

func startsWith(folder fs.FS, name, start string) bool {
	file, err := folder.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, int64(len(start))))
	return string(content) == start
}

// WriteFolder writes a page for the teacher, a page for each contestant, the gradebooks and the uploads.
// An earlier report moves to a folder of its own inside dir, and movedTo is then the path of that.
func WriteFolder(
	ctx context.Context, dir string, book *grader.Gradebook, o Options,
) (movedTo string, err error) {
	old, err := earlierReport(dir)
	if err != nil {
		return "", err
	}
	files, err := reportFiles(book, o)
	if err != nil {
		return "", err
	}
	if len(old) > 0 {
		movedTo = filepath.Join(dir, nextEarlier(dir))
	}
	return movedTo, safefile.Supersede(ctx, dir, old, movedTo, files)
}

func reportFiles(book *grader.Gradebook, o Options) (map[string][]byte, error) {
	s, err := newSite(book, o)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{gradebookFile: gradebookCSV(book)}
	if files[workbookFile], err = gradebookXLSX(book); err != nil {
		return nil, err
	}
	if files[indexFile], err = s.classPage(); err != nil {
		return nil, err
	}
	pages := map[*grader.Contestant][]byte{}
	for _, c := range book.Contestants {
		if pages[c], err = s.contestantPage(c); err != nil {
			return nil, err
		}
		files[filepath.FromSlash(s.people[c].File)] = pages[c]
	}
	if feedback := s.feedbackFiles(pages); len(feedback) > 0 {
		files[filepath.FromSlash(feedbackFile)] = zipOf(feedback, s.now)
	}
	if o.Roster != nil {
		files[filepath.FromSlash(marksFile+o.Extension)], err = o.Roster.Fill(s.marks())
	}
	return files, err
}

// pageName is safe on every system, and differs for each contestant.
func pageName(number int, c *grader.Contestant) string {
	const maxLength = 30 // characters, of the name and of the id
	parts := []string{fmt.Sprintf("%03d", number)}
	for _, text := range []string{c.Name, c.ID} {
		safe := []rune(strings.Join(wordsOf(text), "-"))
		part := string(safe[:min(len(safe), maxLength)])
		if part != "" && (len(parts) == 1 || !slices.Contains(wordsOf(parts[1]), part)) {
			parts = append(parts, part)
		}
	}
	return pagesFolder + "/" + strings.Join(parts, "-") + ".html"
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
