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
		extracts.CheckName(s.Name), s.checkOrigin(), s.checkFrom(project), s.checkSchedule(), s.checkFollowing(),
		s.checkHistory(project), s.checkLookback(), s.Validate(),
	}
	return slices.DeleteFunc(slices.Concat(problems, s.checkExports(project), s.checkNumbers()), func(err error) bool { return err == nil })
}

func (s *Stream) checkNumbers() (problems []error) {
	if s.Timeout != "" && s.Timeout.or(0) <= 0 {
		problems = append(problems, fmt.Errorf(`timeout is %q; write a length of time such as "10m"`, s.Timeout))
	}
	if s.Settle != "" && s.Settle.or(-1) < 0 {
		problems = append(problems, fmt.Errorf(`settle is %q; write a length of time such as "10s"`, s.Settle))
	}
	if s.KeepDays != nil && (*s.KeepDays < 1 || *s.KeepDays > maxKeepDays) {
		problems = append(problems, fmt.Errorf("keep_days is %d; give a number from 1 to %d, or leave it out to keep everything",
			*s.KeepDays, maxKeepDays))
	}
	if n := s.CatchUpLimit(); n < 1 || n > maxCatchUp {
		problems = append(problems, fmt.Errorf("catch_up is %d; give a number of slots from 1 to %d", n, maxCatchUp))
	}
	if n := s.RetryLimit(); n < 0 || n > maxRetries {
		problems = append(problems, fmt.Errorf("retries is %d; give a number from 0 to %d", n, maxRetries))
	}
	return problems
}

func (s *Stream) checkFrom(project *File) error {
	mount, _, mounted := strings.Cut(s.From, "/")
	_, declared := project.Streams[s.From]
	switch {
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
