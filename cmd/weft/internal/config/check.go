package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/cmd/weft/internal/schedule"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/phrase"
)

func (s *Stream) check(project *File) []error {
	problems := []error{
		extracts.CheckName(s.Name), s.checkOrigin(), s.checkFrom(project), s.checkSchedule(), s.checkMissingColumns(),
		s.checkHistory(project), s.checkLookback(), s.Validate(),
	}
	return append(append(problems, s.checkExports(project)...),
		s.Wait.check("wait", 0, `such as "2h"`), s.Overdue.check("overdue", 1, `in hours, such as "26h"`),
		s.Timeout.check("timeout", 1, `such as "10m"`), s.Settle.check("settle", 0, `such as "10s"`),
		checkRange("keep_days", s.KeepDays, 1, maxKeepDays, "a number from %d to %d, or leave it out to keep everything"),
		checkRange("catch_up", s.CatchUp, 1, maxCatchUp, "a number of slots from %d to %d"),
		checkRange("retries", s.Retries, 0, maxRetries, "a number from %d to %d"),
	)
}

func (d Duration) check(setting string, least time.Duration, example string) error {
	if d != "" && d.or(-1) < least {
		return fmt.Errorf("%s is %q; write a length of time %s", setting, d, example)
	}
	return nil
}

func checkRange(setting string, n *int, least, most int, advice string) error {
	if n != nil && (*n < least || *n > most) {
		return fmt.Errorf("%s is %d; give "+advice, setting, *n, least, most)
	}
	return nil
}

func (s *Stream) checkMissingColumns() error {
	if s.MissingColumns != "" && s.MissingColumns != "empty" && s.MissingColumns != "fail" {
		return fmt.Errorf(`missing_columns is %q; write "empty" or "fail"`, s.MissingColumns)
	}
	return nil
}

func (s *Stream) checkFrom(project *File) error {
	mount, _, mounted := strings.Cut(s.From, "/")
	_, declared := project.Streams[s.From]
	switch {
	case !s.Computed() && s.Wait != "":
		return errors.New("wait is for a computed stream; remove it, or give the stream a from")
	case !s.Computed():
		return nil
	case mounted && project.Mounts[mount] == "":
		known := slices.Sorted(maps.Keys(project.Mounts))
		return fmt.Errorf("from: there is no mount %q; %s", mount, phrase.Suggest(mount, known))
	case !mounted && !declared:
		known := slices.Sorted(maps.Keys(project.Streams))
		return fmt.Errorf("from: %w", &extracts.UnknownStreamError{Stream: s.From, Known: known})
	case s.Settings != format.Settings{}:
		return fmt.Errorf("a computed stream reads no file; move its read settings to %q", s.From)
	}
	return nil
}

func (s *Stream) checkSchedule() error {
	if s.Schedule == "" {
		return nil
	}
	if s.Computed() {
		return errors.New("a computed stream follows its inputs; remove its schedule")
	}
	if _, err := schedule.Parse(s.Schedule, time.UTC); err != nil {
		return fmt.Errorf(`schedule %q: %w; write minute, hour, day, month and weekday, as in "0 6 * * *"`, s.Schedule, err)
	}
	return nil
}
