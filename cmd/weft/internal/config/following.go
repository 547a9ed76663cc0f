package config

import (
	"errors"
	"fmt"
	"time"
)

// WaitLimit returns how long a computed stream waits for a slot of an input, if that is limited.
func (s *Stream) WaitLimit() (time.Duration, bool) { return s.Wait.or(0), s.Wait != "" }

// OverdueAfter returns how old the stream's latest extract may be, if that is limited.
func (s *Stream) OverdueAfter() (time.Duration, bool) { return s.Overdue.or(0), s.Overdue != "" }

// TakesWindow reports whether the stream's source can be asked for certain days.
func (s *Stream) TakesWindow() bool { return len(s.Command) > 0 || s.asksFor("from", "to") }

func (s *Stream) checkFollowing() error {
	switch {
	case s.Wait != "" && !s.Computed():
		return errors.New("wait is for a computed stream; remove it, or give the stream a from")
	case s.Wait != "" && s.Wait.or(-1) < 0:
		return fmt.Errorf(`wait is %q; write a length of time such as "2h"`, s.Wait)
	case s.Overdue != "" && s.Overdue.or(0) <= 0:
		return fmt.Errorf(`overdue is %q; write a length of time in hours, such as "26h"`, s.Overdue)
	case s.MissingColumns != "" && s.MissingColumns != "empty" && s.MissingColumns != "fail":
		return fmt.Errorf(`missing_columns is %q; write "empty" or "fail"`, s.MissingColumns)
	}
	return nil
}
