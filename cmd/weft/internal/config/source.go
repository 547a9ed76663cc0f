package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/database"
	"github.com/weft/weft/cmd/weft/internal/remote"
	"github.com/weft/weft/cmd/weft/internal/secret"
	"github.com/weft/weft/internal/phrase"
)

// API is the settings that go with a URL, beside its headers.
type API struct {
	Method string `toml:"method"`
	Body   string `toml:"body"`
	// Next is the path in a reply to the next page's URL, or with Cursor to the value for that parameter.
	Next   string `toml:"next"`
	Cursor string `toml:"cursor"`
	OAuth  *OAuth `toml:"oauth"`
}

// NoPaging is the Next of a stream that wants only the first page.
const NoPaging = "none"

// OAuth says how to get access tokens: with the refresh token if there is one, or else as the client itself.
type OAuth struct {
	TokenURL     string `toml:"token_url"`
	ClientID     string `toml:"client_id"`
	ClientSecret string `toml:"client_secret"`
	RefreshToken string `toml:"refresh_token"`
	Scope        string `toml:"scope"`
}

// origins returns the names of the settings that say where the stream's data comes from. A valid stream has at most one.
func (s *Stream) origins() []string {
	return namesOfSet(map[string]bool{
		"source": s.Source != "", "command": s.Command != nil, "url": s.URL != "", "database": s.Database != "", "from": s.Computed(),
	})
}

func namesOfSet(settings map[string]bool) []string {
	maps.DeleteFunc(settings, func(_ string, set bool) bool { return !set })
	return slices.Sorted(maps.Keys(settings))
}

// HasSource reports whether the stream can be fetched without being handed a file.
func (s *Stream) HasSource() bool { return !s.Computed() && len(s.origins()) > 0 }

// FedBy says where the stream's data comes from. It shows no command, URL or password.
func (s *Stream) FedBy() string {
	return cmp.Or(s.From, secret.Redact(s.Source), strings.Join(s.origins(), ", "), "hand")
}

// SourceMatches reports whether Source matches a file. Its path is from the project's folder, dir, or is an address.
func (s *Stream) SourceMatches(dir, path string) bool {
	if remote.IsAddress(path) {
		return true // only a source gives such a file
	}
	pattern, _ := new(secret.Set).Expand(s.Source)
	if filepath.IsAbs(pattern) {
		path = Path(dir, path)
	}
	matches, _ := filepath.Match(filepath.Clean(pattern), filepath.FromSlash(path))
	return matches
}

// IsCurrentOnly reports whether the source can only give what it has now, whichever slot it is asked for.
func (s *Stream) IsCurrentOnly() bool {
	return (s.URL != "" || s.Database != "") && !s.asksFor("from", "to", "date")
}

// TakesWindow reports whether the stream's source can be asked for certain days.
func (s *Stream) TakesWindow() bool { return len(s.Command) > 0 || s.asksFor("from", "to") }

// asksFor reports whether the stream's request or query names one of these days.
func (s *Stream) asksFor(days ...string) bool {
	var query database.Query
	if s.Database != "" {
		query, _ = database.ParseQuery(s.Query, s.databaseKind())
	}
	return slices.ContainsFunc(days, func(day string) bool {
		return slices.Contains(query.Parameters, day) || fill(s.URL+s.Body, "{"+day+"}", "") != s.URL+s.Body
	})
}

func (s *Stream) checkOrigin() error {
	ofURL := namesOfSet(map[string]bool{
		"headers": len(s.Headers) > 0, "method": s.Method != "", "body": s.Body != "",
		"next": s.Next != "", "cursor": s.Cursor != "", "oauth": s.OAuth != nil,
	})
	switch origins := s.origins(); {
	case len(origins) > 1:
		return fmt.Errorf("it has %s; keep one", phrase.QuoteAll(origins, "and"))
	case s.Command != nil && (len(s.Command) == 0 || s.Command[0] == ""):
		return errors.New(`command is empty; list the program and its arguments, as in ["python", "pull.py"]`)
	case (s.Database == "") != (s.Query == ""):
		return errors.New("database and query go together; add the other")
	case s.URL != "":
		return cmp.Or(checkHTTP("url", s.URL), s.checkAPI(), s.checkOAuth())
	case len(ofURL) > 0:
		return fmt.Errorf("it has %s but no url; add one, or remove them", strings.Join(ofURL, " and "))
	case s.Database != "":
		return s.checkDatabase()
	}
	return s.checkPattern()
}

// databaseKind returns nothing if that depends on an environment variable that is not set.
func (s *Stream) databaseKind() database.Kind {
	address, _ := new(secret.Set).ExpandAddress(s.Database)
	return database.KindOf(cmp.Or(address, s.Database))
}

func (s *Stream) checkDatabase() error {
	address, unset := new(secret.Set).ExpandAddress(s.Database)
	if s.databaseKind() == "" && (unset == nil || remote.IsAddress(s.Database) && s.Database[0] != '$') {
		return errors.New("database must start with postgres:// or mysql://, or be a file that ends in .sqlite or .duckdb")
	}
	if err := database.Check(address); err != nil {
		return fmt.Errorf("database: %w", err)
	}
	_, err := database.ParseQuery(s.Query, s.databaseKind())
	return err
}

// checkPattern checks Source, as far as its environment variables are set. Only a fetch needs them.
func (s *Stream) checkPattern() error {
	secrets := new(secret.Set)
	pattern, unset := secrets.ExpandAddress(s.Source)
	if unset != nil {
		pattern = secret.Fill(s.Source, "x")
	}
	if remote.IsAddress(pattern) {
		address, err := remote.Parse(pattern, secrets)
		if err != nil && (unset == nil || address.Scheme != remote.S3 && address.Scheme != remote.SFTP && s.Source[0] != '$') {
			return fmt.Errorf("source %w", err)
		}
		pattern = address.Path
	}
	if _, err := filepath.Match(pattern, ""); err != nil {
		return fmt.Errorf(`source %q is not a pattern; write one such as "inbox/*.csv"`, s.FedBy())
	}
	if strings.Contains(pattern, "**") {
		return fmt.Errorf(`source %q has **, but a pattern reaches only as deep as it is written; `+
			`write one * for each folder, as in "inbox/*/*.csv"`, s.FedBy())
	}
	return nil
}

func checkHTTP(setting, address string) error {
	if expanded, err := new(secret.Set).Expand(address); err == nil {
		address = expanded
	}
	if !strings.HasPrefix(address, "https://") && !strings.HasPrefix(address, "http://") && !strings.HasPrefix(address, "${") {
		return fmt.Errorf("%s must start with https:// or http://", setting)
	}
	return nil
}

func (s *Stream) checkAPI() error {
	paged := s.Next != "" && s.Next != NoPaging
	switch method := strings.ToUpper(s.Method); {
	case method != "" && method != http.MethodGet && method != http.MethodPost:
		return fmt.Errorf(`method is %s; write "GET" or "POST"`, phrase.Quote(s.Method))
	case s.Cursor != "" && !paged:
		return errors.New(`cursor needs next, the path in a reply to the cursor's value, as in next = "paging.after"`)
	case paged && (s.Records == "" || s.Records == "."):
		return errors.New(`next needs records, the path in a reply to its rows, as in records = "data"`)
	}
	return nil
}

func (s *Stream) checkOAuth() error {
	switch o := s.OAuth; {
	case o == nil:
		return nil
	case o.TokenURL == "" || o.ClientID == "" || o.ClientSecret == "" && o.RefreshToken == "":
		return errors.New("oauth needs token_url, client_id, and client_secret or refresh_token")
	}
	for name := range s.Headers {
		if strings.EqualFold(name, "Authorization") {
			return errors.New("oauth sets the Authorization header; remove that from headers")
		}
	}
	return checkHTTP("token_url", s.OAuth.TokenURL)
}
