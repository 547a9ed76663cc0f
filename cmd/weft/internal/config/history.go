package config

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/internal/history"
)

// History is a stream's history setting: a table, or the text "append".
type History struct {
	history.Rule

	text *string
}

// UnmarshalText takes the setting if it is not a table.
func (h *History) UnmarshalText(text []byte) error {
	h.text = new(string(text))
	return nil
}

const historyForms = `write { by = "Date" }, { by = "Date", within = ["Account"] }, { keys = ["Order ID"] } or "append"`

func (s *Stream) checkHistory(project *File) error {
	h := s.History
	switch {
	case h == nil:
		return nil
	case h.text != nil && *h.text != "append":
		return fmt.Errorf("history is %q; %s", *h.text, historyForms)
	case h.text == nil && (h.By == "") == (len(h.Keys) == 0):
		return errors.New("history needs either by or keys; " + historyForms)
	case h.By == "" && (h.Within != nil || h.Gaps != ""):
		return errors.New("within and gaps are for a history by a date; remove them, or put the columns in keys")
	case slices.Contains(h.Within, "") || slices.Contains(h.Keys, ""):
		return errors.New("history has an empty column name; " + historyForms)
	case !slices.Contains([]history.Gaps{"", history.ClearGaps, history.KeepGaps}, h.Gaps):
		return fmt.Errorf(`gaps is %q; write "clear" or "keep"`, h.Gaps)
	}
	// The count ends the walk in a cycle, which is reported elsewhere.
	for from, steps := project.Streams[s.From], 0; from != nil && steps < len(project.Streams); from, steps = project.Streams[from.From], steps+1 {
		if from.History != nil && from != s {
			return errors.New("it is computed from a history, and so is one already; remove its history")
		}
	}
	return nil
}

const maxLookbackDays = 36500

// lookbackDays returns the days of Lookback, or 0 if it is not a count of days.
func (s *Stream) lookbackDays() int {
	number, isDays := strings.CutSuffix(s.Lookback, "d")
	days, err := strconv.Atoi(number)
	if !isDays || err != nil || days < 1 || days > maxLookbackDays {
		return 0
	}
	return days
}

func (s *Stream) checkLookback() error {
	switch {
	case s.Lookback != "" && s.lookbackDays() == 0:
		return fmt.Errorf(`lookback is %q; write a number of days such as "30d"`, s.Lookback)
	case s.Lookback != "" && s.Computed():
		return fmt.Errorf("a computed stream asks no source; move its lookback to %q", s.From)
	}
	return nil
}

// Window returns the days that Lookback asks for in the extract of a date, which is in the project's zone.
func (s *Stream) Window(date time.Time) history.Window {
	days := s.lookbackDays()
	if days == 0 {
		return history.Window{}
	}
	day := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, time.UTC)
	return history.Window{From: day.AddDate(0, 0, -days).Format(time.DateOnly), To: day.AddDate(0, 0, -1).Format(time.DateOnly)}
}
