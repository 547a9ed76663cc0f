package source

import (
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/history"
)

func open(t *testing.T, p Pull) (Content, error) {
	only, err := p.Deliveries(t.Context())
	if err != nil {
		return Content{}, err
	}
	return only[0].Open(t.Context())
}

// get downloads from a server of its own, to which the stream's URL is relative.
func get(t *testing.T, stream config.Stream, handle http.HandlerFunc) (string, error) {
	server := httptest.NewServer(handle)
	defer server.Close()
	stream.Name, stream.URL = "ads", server.URL+stream.URL
	file, err := open(t, Pull{Stream: &stream, Date: time.Date(2026, 1, 5, 6, 0, 0, 0, time.UTC),
		Window: history.Window{From: "2026-01-01", To: "2026-01-04"}})
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	return string(data), err
}

func pack(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, text)
	_ = w.Close()
	return packed.String()
}

func TestAContentEncodingLeavesTheFileAsItsNameSays(t *testing.T) {
	long := ""
	for range 1000 {
		long += rand.Text() + "\n"
	}
	for _, text := range []string{"N\n1\n", long} {
		for name, c := range map[string]struct {
			stream     config.Stream
			sent, want string
		}{
			"a stored .gz":     {config.Stream{URL: "/a.csv.gz"}, pack(text), pack(text)},
			"compressed again": {config.Stream{URL: "/a.csv.gz"}, pack(pack(text)), pack(text)},
			"by its format":    {config.Stream{URL: "/a", Settings: format.Settings{Format: "csv.gz"}}, pack(text), pack(text)},
			"plain":            {config.Stream{URL: "/a.csv"}, pack(text), text},
			"asked for":        {config.Stream{URL: "/a.csv", Headers: map[string]string{"accept-encoding": "gzip"}}, pack(text), text},
		} {
			got, err := get(t, c.stream, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Encoding", "gzip")
				fmt.Fprint(w, c.sent)
			})
			if got != c.want || err != nil {
				t.Errorf("%s: got %.20q and %v, want %.20q", name, got, err, c.want)
			}
		}
	}
}

func TestAHostHeaderIsSentAlsoAfterARedirect(t *testing.T) {
	stream := config.Stream{URL: "/old", Headers: map[string]string{"host": "reports.test"}}
	got, err := get(t, stream, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/old" && r.Host == "reports.test" {
			http.Redirect(w, r, fmt.Sprintf("http://%s/new", r.Context().Value(http.LocalAddrContextKey)), http.StatusFound)
			return
		}
		fmt.Fprint(w, r.Host, r.URL.Path)
	})
	if got != "reports.test/new" || err != nil {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestADownloadWithoutALengthMustEndItsLastLine(t *testing.T) {
	for _, c := range []struct {
		path, transfer, body string
		cutOff               bool
	}{
		{"/a.csv", "identity", "N\n12", true},
		{"/report", "identity", "N\n12", true},
		{"/a.tsv", "identity", "\xff\xfeN\x00\n\x001\x00", true},
		{"/a.tsv", "identity", "\xff\xfeN\x00\n\x00", false},
		{"/a.csv", "identity", "N\r\n12\r\n", false},
		{"/a.jsonl", "identity", `[{"N": 12}]`, false},
		{"/a.csv", "chunked", "N\n12", false},
		{"/a.csv", "", "N\n12", false},
	} {
		got, err := get(t, config.Stream{URL: c.path}, func(w http.ResponseWriter, _ *http.Request) {
			if c.transfer != "" {
				w.Header().Set("Transfer-Encoding", c.transfer)
			}
			fmt.Fprint(w, c.body)
		})
		if cutOff := errs.Has[*Error](err) && strings.Contains(err.Error(), "cut off"); cutOff != c.cutOff || !cutOff && got != c.body {
			t.Errorf("%+v gives %q and %v", c, got, err)
		}
	}
}
