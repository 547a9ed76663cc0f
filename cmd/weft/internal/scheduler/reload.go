package scheduler

import (
	"errors"

	"github.com/weft/weft/cmd/weft/internal/project"
)

// editions tracks the files of a project, by the digests that [edition] gives.
type editions struct{ loaded, seen string }

// noticeEdits reloads the project once its files have changed and then stayed the same for one round, because an
// editor or a checkout leaves them half-written for a moment. A faulty edit leaves the last good layout in force.
func (s *Scheduler) noticeEdits() {
	current, before := edition(s.Project()), s.editions
	s.editions.seen = current
	if current != before.seen || current == before.loaded {
		return
	}
	s.editions.loaded = current
	err := s.reopen()
	s.faulty.Store(err != nil)
	if err != nil {
		s.log.Error("cannot reload the project, and go on with it as it was", "error", err)
		return
	}
	s.log.Info("reloaded the project")
}

func (s *Scheduler) reopen() error {
	old := s.Project()
	p, err := project.Open(old.Dir)
	if err != nil {
		return err
	}
	if p.StoreDir != old.StoreDir {
		return errors.New("its store has moved; restart `weft serve`")
	}
	p.Now = old.Now
	return s.load(p)
}

func (s *Scheduler) load(p *project.Project) error {
	l, err := newLayout(p)
	if err != nil {
		return err
	}
	p.Limits = s.limits
	p.Limits.Memory /= int64(max(min(s.options.Jobs, len(l.order)), 1))
	s.layout.Store(l)
	for name := range l.streams {
		s.metrics.declare(name)
	}
	for _, name := range p.Names() {
		switch stream := l.streams[name]; {
		case stream == nil && p.Streams[name].Schedule != "":
			s.log.Warn("a stream has a schedule but nothing to fetch; give it a source, command or url", "stream", name)
		case stream != nil && stream.Next(p.Now()).IsZero():
			s.log.Warn("a schedule names a day that does not come; correct it", "stream", name, "schedule", stream.Schedule)
		}
	}
	return nil
}
