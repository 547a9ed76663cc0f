package config_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/cmd/weft/internal/config"
)

const twoClients = `
[params]
vat = "1.2"
currency = "CHF"
market = "all"

[each.client]
acme = { currency = "EUR", days = 30, run = ["a.weft"] }
bolt = { currency = "USD", days = 7, run = ["a.weft", "b.weft"] }
`

func readSettings(t *testing.T, text string) (*config.File, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, config.FileName), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return config.Read(dir)
}

func TestAStreamForEachClient(t *testing.T) {
	f, err := readSettings(t, twoClients+`
[each.site]
de = {}
at = {}

[streams.rates]

[streams."{client}_{site}"]
url = "https://example.com/${client}/${KEY_{client}}/{site}"
keep_days = "{client.days}"
scripts = "{client.run}"
history = { by = "Date", within = ["{client} account"] }
params = { market = "{site}", days = "{client.days}" }

[[streams."{client}_{site}".export]]
to = "out/{client.currency}/{stream}.csv"
`)
	if err != nil {
		t.Fatal(err)
	}
	if names := slices.Sorted(maps.Keys(f.Streams)); strings.Join(names, " ") != "acme_at acme_de bolt_at bolt_de rates" {
		t.Fatalf("the streams are %q", names)
	}
	s := f.Streams["bolt_at"]
	if s.URL != "https://example.com/${client}/${KEY_bolt}/at" || *s.KeepDays != 7 || len(s.Scripts) != 2 ||
		s.History.Within[0] != "bolt account" || s.Exports[0].To != "out/USD/bolt_at.csv" {
		t.Errorf("bolt_at is %+v", s)
	}
	want := map[string]string{"vat": "1.2", "client": "bolt", "currency": "USD", "days": "7", "site": "at", "market": "at"}
	if !maps.Equal(s.Params, want) || f.Streams["rates"].Params["currency"] != "CHF" {
		t.Errorf("the params are %v and %v", s.Params, f.Streams["rates"].Params)
	}
}

func TestErrorsOfClients(t *testing.T) {
	for text, want := range map[string]string{
		"[streams.a]\nsource = \"{client}/*.csv\"":                     "put {client} in the name",
		"[streams.\"{clinet}_a\"]":                                     `did you mean "client"`,
		"[streams.\"{client}_a\"]\nsource = \"{client.folder}\"":       "acme has no folder",
		"[streams.\"{client}_a\"]\nsource = \"a/{client.run}\"":        "is a list",
		"[streams.\"{client}_a\"]\n[streams.acme_a]":                   "declared twice",
		"[streams.\"{client}_a\"]\nsorce = \"a\"":                      `weft.toml:11:1: there is no setting "sorce"`,
		"[streams.\"{client}_a\"]\nkeep_days = \"{client.currency}\"":  "streams.acme_a.keep_days must be a whole number",
		"[streams.\"{client}_a\"]\nkeep_days = \"{client.days}\"\nx=1": `there is no setting "x"`,
		"core = { fee = 1.10 }":                                        "put it in quotes",
		"core = \"EUR\"":                                               "must be a table",
		"[each.date]\na = {}":                                          "choose another name",
	} {
		if _, err := readSettings(t, twoClients+text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got %v\nwant %s", text, err, want)
		}
	}
}
