package submission

import (
	"bufio"
	"cmp"
	"io"
	"strconv"
	"strings"

	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/lazyregexp"
)

var (
	// Blackboard writes "Essay_mvale_attempt_2026-03-02-21-54-07_main.c". With ".txt" in
	// the place of "_main.c", it is the attempt's receipt.
	blackboardName = lazyregexp.New(`(?s)^(.+?)_attempt_(\d{4}(?:-\d\d){5})(?:_(.+)|\.txt)$`)
	// A receipt starts with "Name: Mira Vale (mvale)", in the site's language.
	receiptLine = lazyregexp.New(`^[^:：]*[:：]\s*(.*?)\s*[(（]([^(（]+)[)）]\s*$`)
)

func readBlackboard(entries []*entry) map[*entry]label {
	labels := map[*entry]label{}
	receipts := map[string]receipt{} // by key, which is the assignment's name and the user name
	for _, e := range entries {
		match := blackboardName().FindStringSubmatch(e.name)
		if match == nil {
			continue
		}
		key := match[1]
		attempt, _ := strconv.ParseInt(strings.ReplaceAll(match[2], "-", ""), 10, 64)
		labels[e] = label{key: key, attempt: attempt, file: cmp.Or(match[3], e.name)}
		if match[3] == "" && !e.isFolder {
			if r := readReceipt(e); strings.HasSuffix(key, "_"+r.user) {
				receipts[key] = r
			}
		}
	}
	assignment := assignmentOf(labels, receipts)
	for e, l := range labels {
		user, isInAssignment := strings.CutPrefix(l.key, assignment)
		if assignment == "" || !isInAssignment {
			user = l.key[strings.LastIndexByte(l.key, '_')+1:]
		}
		l.id = cmp.Or(receipts[l.key].user, user)
		l.name = cmp.Or(receipts[l.key].name, l.id)
		labels[e] = l
	}
	return labels
}

type receipt struct{ name, user string }

// readReceipt returns the zero value for a file that is no receipt.
func readReceipt(e *entry) receipt {
	const maxLine = 1 << 10 // bytes
	content, err := e.file().Open()
	if err != nil {
		return receipt{}
	}
	defer content.Close()
	line, _ := bufio.NewReader(io.LimitReader(judgefile.NewText(content), maxLine)).ReadString('\n')
	match := receiptLine().FindStringSubmatch(line)
	if match == nil {
		return receipt{}
	}
	return receipt{name: match[1], user: match[2]}
}

// assignmentOf returns the part of the keys that comes before the user name, or "" if nothing shows it.
// Either part may hold underscores.
func assignmentOf(labels map[*entry]label, receipts map[string]receipt) string {
	var assignment string
	for key, r := range receipts {
		assignment = max(assignment, strings.TrimSuffix(key, r.user)) // Any will do, but always the same.
	}
	if assignment != "" {
		return assignment
	}
	var first, last string
	for _, l := range labels {
		first = min(cmp.Or(first, l.key), l.key)
		last = max(last, l.key)
	}
	shared := 0
	for shared < len(first) && first[shared] == last[shared] {
		shared++
	}
	return first[:strings.LastIndexByte(first[:shared], '_')+1]
}
