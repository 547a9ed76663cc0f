package config

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"github.com/weft/weft/cmd/weft/internal/secret"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/phrase"
)

// Receiver is one [[alerts]] of weft.toml. It has a Webhook or a Command.
type Receiver struct {
	// Webhook is a URL, in which ${NAME} stands for an environment variable.
	Webhook string   `toml:"webhook"`
	Command []string `toml:"command"`
	// Streams are names or patterns. The default is all.
	Streams []string `toml:"streams"`
}

// Covers reports whether the receiver gets the alerts of a stream.
func (r Receiver) Covers(stream string) bool {
	return r.Streams == nil || slices.ContainsFunc(r.Streams, func(pattern string) bool { return extracts.Matches(pattern, stream) })
}

var errNoWebhook = errors.New("webhook must be a URL that starts with https:// or http://")

// URL returns the webhook with its variables filled in, and adds it to the secrets, since it is all that a sender needs.
func (r Receiver) URL(secrets *secret.Set) (string, error) {
	address, err := secrets.ExpandAddress(r.Webhook)
	if err != nil {
		return "", fmt.Errorf("webhook %w", err)
	}
	secrets.Add(address)
	if u, err := url.Parse(address); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return "", errNoWebhook
	}
	return address, nil
}

func (f *File) checkAlerts() (problems []error) {
	for i, r := range f.Alerts {
		if err := r.check(slices.Sorted(maps.Keys(f.Streams))); err != nil {
			problems = append(problems, fmt.Errorf("[[alerts]] number %d: %w", i+1, err))
		}
	}
	return problems
}

func (r Receiver) check(streams []string) error {
	switch {
	case (r.Webhook == "") == (r.Command == nil):
		return errors.New("give it either a webhook or a command")
	case r.Command != nil && (len(r.Command) == 0 || r.Command[0] == ""):
		return errors.New(`command is empty; list the program and its arguments, as in ["python", "notify.py"]`)
	case r.Streams != nil && len(r.Streams) == 0:
		return errors.New("streams is empty; name some, or leave it out to mean all")
	}
	for _, pattern := range r.Streams {
		if !slices.ContainsFunc(streams, Receiver{Streams: []string{pattern}}.Covers) {
			return fmt.Errorf("no stream matches %s; %s", phrase.Quote(pattern), phrase.Suggest(pattern, streams))
		}
	}
	// Only a command that sends needs the environment variable.
	if _, err := r.URL(new(secret.Set)); r.Webhook != "" && errors.Is(err, errNoWebhook) {
		return err
	}
	return nil
}
