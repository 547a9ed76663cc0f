// Package alert tells people when a stream fails, and when it works again.
//
// A record in the store says what has been announced about each stream. [Monitor.Look] compares that with the list
// behind `weft status` and with the stream's new commits, and queues an alert for each change (changes.go). The new
// record and its queue are one file that is written under a lock (record.go), so however many processes look, and
// whenever one is killed, a change is queued once. [Monitor.Send] then works off the queue (send.go).
//
// A stream recovers only by a success, never because its failure has left the list: a restart takes failed slots off it
// while it tries them again.
package alert

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/weft/weft/cmd/weft/internal/project"
)

// Event is what an alert is about.
type Event string

// The events.
const (
	Failed       Event = "failed"
	ExportFailed Event = "export_failed"
	Warning      Event = "warning"
	Overdue      Event = "overdue"
	Recovered    Event = "recovered"
)

// Alert is what a receiver gets, as JSON.
type Alert struct {
	// ID stays the same when an alert is sent again.
	ID    string `json:"id"`
	Event Event  `json:"event"`
	// After is the event that a recovery ends.
	After   Event  `json:"after,omitempty"`
	Project string `json:"project"`
	Stream  string `json:"stream"`
	// To names the destination of an export.
	To   string    `json:"to,omitempty"`
	Time time.Time `json:"time"`
	// Text is for chat tools. Detail is the cause as the log has it, and may hold cells.
	Text   string `json:"text"`
	Detail string `json:"detail,omitempty"`
}

// maxDetail keeps a text within what chat tools take, in characters.
const maxDetail = 1200

// complete fills in what all alerts have. The summary follows the stream's name.
func (a Alert) complete(p *project.Project, summary string) Alert {
	a.ID, a.Project, a.Time = rand.Text(), filepath.Base(p.Dir), p.Now().In(p.Zone).Truncate(time.Second)
	if short := fmt.Sprintf("%.*s", maxDetail, a.Detail); short != a.Detail {
		a.Detail = short + "…"
	}
	a.Text = inert(strings.TrimSpace(fmt.Sprintf("%s: %s %s\n%s", a.Project, a.Stream, summary, a.Detail)))
	return a
}

// inert returns a text that looks the same, but in which no chat tool finds a mention, a link or markup. The tools
// share no way to escape a character, so it uses look-alikes and spaces of no width.
func inert(text string) string {
	const noWidth = '\u200B'
	var out strings.Builder
	var last rune
	for _, r := range text {
		if r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			r = ' '
		}
		switch last {
		case '@', '#', '&', '~', ']', '/': // @here, #general, &#64;, ~general, [a](b), https://a
			if !unicode.IsSpace(r) {
				out.WriteRune(noWidth)
			}
		case ':': // mailto:a and :smile:, but not a time or a line's number
			if !unicode.IsSpace(r) && !unicode.IsDigit(r) {
				out.WriteRune(noWidth)
			}
		case '.', '。', '．', '｡': // example.com
			if unicode.IsLetter(r) {
				out.WriteRune(noWidth)
			}
		}
		switch last = r; r {
		case '<':
			r = '＜'
		case '*':
			r = '∗'
		case '`':
			r = '\''
		}
		out.WriteRune(r)
	}
	return out.String()
}
