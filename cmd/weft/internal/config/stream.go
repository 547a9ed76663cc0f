package config

import (
	"cmp"
	"reflect"
	"time"

	"github.com/weft/weft/internal/format"
)

const (
	defaultTimeout = 30 * time.Minute
	defaultSettle  = 3 * time.Second
	maxKeepDays    = 1_000_000
	defaultCatchUp = 100
	maxCatchUp     = 1000
	defaultRetries = 10
	maxRetries     = 1000
)

// Stream is the settings of one stream. At most one of Source, Command, URL, Database and From is set.
type Stream struct {
	Name string `toml:"-"`

	// Source is a pattern of file names, on a local disk or on a server.
	Source  string   `toml:"source"`
	Command []string `toml:"command"`
	URL     string   `toml:"url"`
	// Headers go with URL. In both, ${NAME} stands for an environment variable.
	Headers map[string]string `toml:"headers"`
	API
	// Database is the address or the file on which Query runs.
	Database string `toml:"database"`
	Query    string `toml:"query"`
	// From makes it a computed stream.
	From string `toml:"from"`
	// Timeout is how long the source may take to give a file.
	Timeout Duration `toml:"timeout"`
	// Settle is how long a file of Source must have been unchanged.
	Settle Duration `toml:"settle"`

	Schedule string `toml:"schedule"`
	// CatchUp is how many of the latest slots may still be fetched, and Retries how often a failing source is retried.
	CatchUp *int `toml:"catch_up"`
	Retries *int `toml:"retries"`

	// History says how its extracts make one table. Lookback is how many days each asks its source for, such as "30d".
	History  *History `toml:"history"`
	Lookback string   `toml:"lookback"`

	// Wait is how long a computed stream waits for a slot of an input, and Overdue how old the latest extract may be.
	Wait    Duration `toml:"wait"`
	Overdue Duration `toml:"overdue"`
	// Dated is false if the latest extract holds for readers of every date.
	Dated *bool `toml:"dated"`
	// MissingColumns is "empty" if readers may stack extracts that differ in their columns.
	MissingColumns string `toml:"missing_columns"`

	Scripts  []string          `toml:"scripts"`
	Params   map[string]string `toml:"params"`
	Exports  Exports           `toml:"export"`
	KeepDays *int              `toml:"keep_days"`

	format.Settings
}

// Override returns read settings in which those that flags has take the place of the usual ones.
func Override(usual, flags format.Settings) format.Settings {
	result := reflect.ValueOf(&usual).Elem()
	for field, value := range reflect.ValueOf(flags).Fields() {
		if !value.IsZero() {
			result.FieldByIndex(field.Index).Set(value)
		}
	}
	return usual
}

// Duration is a length of time as it is written in weft.toml, such as "90s".
type Duration string

// or returns the length of time, or fallback if none is given.
func (d Duration) or(fallback time.Duration) time.Duration {
	if length, err := time.ParseDuration(string(d)); err == nil {
		return length
	}
	return fallback
}

// Computed reports whether the stream is made from other streams.
func (s *Stream) Computed() bool { return s.From != "" }

// TimeLimit is how long the source may take to give a file.
func (s *Stream) TimeLimit() time.Duration { return s.Timeout.or(defaultTimeout) }

// SettleTime is how long a file of Source must have been unchanged.
func (s *Stream) SettleTime() time.Duration { return s.Settle.or(defaultSettle) }

// CatchUpLimit is how many of the stream's latest slots may still be fetched.
func (s *Stream) CatchUpLimit() int {
	if s.CatchUp == nil && s.IsCurrentOnly() {
		return 1 // or today's answer would be stored again for each missed day
	}
	return *cmp.Or(s.CatchUp, new(defaultCatchUp))
}

// RetryLimit is how often a slot is tried again after its source has failed.
func (s *Stream) RetryLimit() int { return *cmp.Or(s.Retries, new(defaultRetries)) }

// WaitLimit returns how long a computed stream waits for a slot of an input, if that is limited.
func (s *Stream) WaitLimit() (time.Duration, bool) { return s.Wait.or(0), s.Wait != "" }

// OverdueAfter returns how old the stream's latest extract may be, if that is limited.
func (s *Stream) OverdueAfter() (time.Duration, bool) { return s.Overdue.or(0), s.Overdue != "" }
