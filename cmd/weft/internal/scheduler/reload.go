package scheduler

import (
	"errors"
	"os"
	"slices"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/internal/durable"
)

// reloadIfEdited reloads the project once its files have changed and then stayed the same for one tick, because an
// editor or a checkout leaves them half-written for a moment. After a wrong edit, the last good layout stays in force.
func (s *Scheduler) reloadIfEdited() {
	before := s.seenDigest
	if s.seenDigest = projectDigest(s.Project()); s.seenDigest != before || s.seenDigest == s.loadedDigest {
		return
	}
	s.loadedDigest = s.seenDigest
	p, err := project.Open(s.original.Dir)
	if err == nil {
		err = s.load(*p)
	}
	if s.reloadError.Store(&err); err != nil {
		s.Log.Error("cannot reload the project, and go on with it as it was", "error", err)
	} else {
		s.Log.Info("reloaded the project")
	}
}

// ReloadError says why the project's files, as they are now, are not in force. It is nil if they are.
func (s *Scheduler) ReloadError() error {
	if err := s.reloadError.Load(); err != nil {
		return *err
	}
	return nil
}

func (s *Scheduler) load(p project.Project) error {
	if p.StoreDir != s.original.StoreDir {
		return errors.New("its store has moved; restart `weft serve`")
	}
	l, err := newLayout(&p)
	if err != nil {
		return err
	}
	p.Now, p.Limits = s.original.Now, s.original.Limits
	p.Limits.Memory /= int64(max(min(s.Jobs, len(l.order)), 1))
	s.layout.Store(l)
	for _, name := range p.Names() {
		s.declareCounters(name)
		switch stream := l.streams[name]; {
		case stream == nil && p.Streams[name].Schedule != "":
			s.Log.Warn("a stream has a schedule but nothing to fetch; give it a source, url, database or command", "stream", name)
		case stream != nil && stream.Next(p.Now()).IsZero():
			s.Log.Warn("a schedule names a day that does not come; correct it", "stream", name, "schedule", stream.Schedule)
		}
	}
	return nil
}

// projectDigest covers all that a layout is made from, as it is on disk now.
func projectDigest(p *project.Project) string {
	var scripts []string
	for _, name := range p.Names() {
		scripts = append(scripts, p.Streams[name].Scripts...)
	}
	slices.Sort(scripts)
	return digest(p, append(p.ScriptFiles(slices.Compact(scripts)), config.FileName))
}

// digest takes a file that cannot be read for an empty one. The error shows when the file is used.
func digest(p *project.Project, files []string, besides ...any) string {
	for _, name := range files {
		text, _ := os.ReadFile(p.Path(name))
		besides = append(besides, text)
	}
	return durable.Fingerprint(besides...)
}
