package submission

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/candyring/candyring/internal/lazyregexp"
)

// Brightspace writes "48213-90417 - Mira Vale - Mar 2, 2026 954 PM", with " - main.c" after it for a file.
// The first number is the student's or the group's, and the second is the assignment's.
var brightspaceName = lazyregexp.New(`(?s)^((\d+)-\d+) - (.+?) - ` +
	`([^-]*\d{4}[^-]*?|\d{4}-\d\d-\d\d) (\d\d?)[:_]?(\d\d)(?:[\s\pZ]?([AaPp][Mm]))?(?: - (.+))?$`)

// dateLayouts are the English ones. With a date in another language, all the attempts count as one.
var dateLayouts = []string{
	"Jan 2 2006", "January 2 2006", "2 Jan 2006", "2 January 2006", "2006-01-02",
}

func readBrightspace(entries []*entry) map[*entry]label {
	labels := map[*entry]label{}
	undated := map[string]bool{} // by key
	for _, e := range entries {
		match := brightspaceName().FindStringSubmatch(e.name)
		if match == nil {
			continue
		}
		handedIn, isDated := parseTime(match[4], match[5], match[6], match[7])
		l := label{key: match[1], id: match[2], name: match[3], file: cmp.Or(match[8], e.name)}
		l.attempt = handedIn.Unix()
		labels[e] = l
		undated[l.key] = undated[l.key] || !isDated
	}
	for e, l := range labels {
		if undated[l.key] {
			l.attempt = 0
			labels[e] = l
		}
	}
	return labels
}

func parseTime(date, hour, minute, half string) (_ time.Time, ok bool) {
	date = strings.NewReplacer(",", "", ".", "", "Sept ", "Sep ").Replace(date)
	text := fmt.Sprintf("%s %s:%s%s", date, hour, minute, strings.ToUpper(half))
	clock := " 3:04PM"
	if half == "" {
		clock = " 15:04"
	}
	for _, layout := range dateLayouts {
		if parsed, err := time.Parse(layout+clock, text); err == nil {
			return parsed, true
		}
	}
	return time.Time{}, false
}
