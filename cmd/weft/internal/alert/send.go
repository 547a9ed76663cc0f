package alert

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/cmd/weft/internal/secret"
	"github.com/weft/weft/cmd/weft/internal/source"
	"github.com/weft/weft/internal/phrase"
)

const (
	// sendLimit is how long a receiver may take for one alert. After a signal it has stopGrace, since an alert that is
	// cut off may have arrived, and would come twice.
	sendLimit, stopGrace = 15 * time.Second, 4 * time.Second
	// maxPause is the longest wait between two tries at a receiver that is down.
	maxPause = 5 * time.Minute
	// The queue drops alerts past these limits.
	maxAge, maxQueued = 7 * 24 * time.Hour, 1000
)

// pause is the time in which a receiver that has failed is left alone. It is as long as that has been down.
type pause struct {
	since, until time.Time
	err          error
}

// Send hands each receiver the queued alerts that it lacks, in order. One that fails holds up no other, and its alerts
// stay queued.
func (m *Monitor) Send(ctx context.Context, p *project.Project) error {
	if len(p.Alerts) == 0 {
		return nil
	}
	m.sending.Lock()
	defer m.sending.Unlock()
	// This lock is not the record's, so that a slow receiver holds up no fetch. Without it, update reports the cause.
	if unlock, err := folderOf(p).Lock(ctx, "sending"); err == nil {
		defer unlock()
	}
	var queue []queued
	var dropped error
	unsaved := m.update(ctx, p, func(r *record) {
		dropped = r.tidy(p)
		queue = r.Queue
	})
	problems := []error{unsaved, dropped}
	for i, receiver := range p.Alerts {
		if err := m.sendTo(ctx, p, receiver, queue); err != nil {
			problems = append(problems, fmt.Errorf("[[alerts]] number %d gets its alerts later: %w", i+1, err))
		}
	}
	return errors.Join(problems...)
}

// keyOf tells receivers apart without storing a secret. Two entries with one webhook get an alert once.
func keyOf(r config.Receiver) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q %q", r.Webhook, r.Command)))
}

func (q queued) isDueAt(r config.Receiver) bool {
	return r.Covers(q.Stream) && !slices.Contains(q.SentTo, keyOf(r))
}

// tidy removes the alerts that every receiver has, and those that have waited too long.
func (r *record) tidy(p *project.Project) error {
	r.Queue = slices.DeleteFunc(r.Queue, func(q queued) bool { return !slices.ContainsFunc(p.Alerts, q.isDueAt) })
	due := len(r.Queue)
	r.Queue = slices.DeleteFunc(r.Queue[max(due-maxQueued, 0):], func(q queued) bool { return p.Now().Sub(q.Time) > maxAge })
	if len(r.Queue) < due {
		return fmt.Errorf("giving up %s that could not be sent", phrase.Count(due-len(r.Queue), "alert"))
	}
	return nil
}

func (m *Monitor) sendTo(ctx context.Context, p *project.Project, receiver config.Receiver, queue []queued) error {
	key := keyOf(receiver)
	for i, q := range queue {
		if !q.isDueAt(receiver) || ctx.Err() != nil {
			continue
		}
		last := m.pauses[key]
		if time.Now().Before(last.until) {
			return last.err
		}
		if err := deliver(ctx, p.Dir, receiver, q.Alert); err != nil {
			if last.since.IsZero() {
				last.since = time.Now()
			}
			if m.pauses == nil {
				m.pauses = map[string]pause{}
			}
			m.pauses[key] = pause{last.since, time.Now().Add(min(time.Since(last.since), maxPause)), err}
			return err
		}
		delete(m.pauses, key)
		queue[i].SentTo = append(queue[i].SentTo, key)
		// If the store cannot be written, the next look or send says so.
		_ = m.update(context.WithoutCancel(ctx), p, func(r *record) {
			if at := slices.IndexFunc(r.Queue, func(other queued) bool { return other.ID == q.ID }); at >= 0 {
				if r.Queue[at] = queue[i]; !slices.ContainsFunc(p.Alerts, queue[i].isDueAt) {
					r.Queue = slices.Delete(r.Queue, at, at+1)
				}
			}
		})
	}
	return nil
}

func deliver(stop context.Context, dir string, receiver config.Receiver, a Alert) error {
	ctx, cancel := context.WithTimeoutCause(context.WithoutCancel(stop), sendLimit, fmt.Errorf("it takes over %s", sendLimit))
	defer cancel()
	defer context.AfterFunc(stop, func() { time.AfterFunc(stopGrace, cancel) })()
	body, err := json.Marshal(a)
	if err != nil {
		return err
	}
	if receiver.Command != nil {
		return source.RunProgram(ctx, dir, receiver.Command, nil, bytes.NewReader(append(body, '\n')), io.Discard)
	}
	var secrets secret.Set
	address, err := receiver.URL(&secrets)
	if err == nil {
		err = post(ctx, address, body)
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return secrets.HideError(err)
}

func post(ctx context.Context, address string, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	// Most redirects turn a POST into a GET, whose success would pass for that of the alert.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the webhook answers %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}
