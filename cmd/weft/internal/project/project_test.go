package project_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/project"
)

func TestWrongSettings(t *testing.T) {
	for text, message := range map[string]string{
		`timezon = "UTC"`:                         `weft.toml:1:1: there is no setting "timezon"; did you mean "timezone"?`,
		"[stream.ads]":                            `did you mean "streams"?`,
		"[streams.ads]\nshedule = ''":             `weft.toml:2:1: there is no setting "shedule"; did you mean "schedule"?`,
		"[streams.ads]\ndateorder = ''":           `did you mean "date_order"?`,
		"streams.ads = { shedule = '' }":          `"shedule"`,
		"[streams.ads]\ntimezone = 'UTC'":         "put it above the first [streams.NAME]",
		"scripts = []":                            "put it below [streams.NAME]",
		"[streams.ads]\nscripts = 'a.weft'":       "streams.ads.scripts must be a list",
		"[streams.ads]\nkeep_days = '9'":          "keep_days must be a whole number",
		"[streams.ads]\nparams = { vat = 1.19 }":  "params must be a table of texts in quotes",
		"[streams.ads\n":                          "weft.toml:1:",
		`timezone = "Vienna"`:                     `no timezone "Vienna"`,
		`timezone = "Local"`:                      `no timezone "Local"`,
		`[streams."../ads"]`:                      "cannot be a name",
		`mounts."a/b" = "x"`:                      "cannot be a name",
		"[streams.ads]\n[streams.Ads]":            "share a folder",
		"streams.a = { source = 'x', url = 'y' }": `it has "source" and "url"`,
		"streams.a.command = []":                  "command is empty",
		"streams.a.source = '['":                  "not a pattern",
		"streams.a.source = 'in/**/*.csv'":        "one * for each folder",
		"streams.a.url = 'file:///report.csv'":    "must start with https://",
		"streams.a.headers = { A = 'b' }":         "headers but no url",
		"streams.a.schedule = '6 * *'":            `schedule "6 * *"`,
		"streams.a.schedule = 'TZ=x'":             "follows the project's timezone",
		"streams.a.keep_days = 0":                 "keep_days is 0",
		"streams.a.timeout = 'soon'":              `timeout is "soon"`,
		"streams.a.settle = '-1s'":                `settle is "-1s"`,
		"streams.a.decimal = ';'":                 "decimal cannot be",
		"streams.a.export = '../{stream}.csv'":    "leaves the project's folder",
		"streams.a.export = '/{stream}.csv'":      "leaves the project's folder",
		"streams.a.export = 'data/a/journal'":     "inside the store",
		"streams.a.export = 'gs://bucket/a.csv'":  "gs://",
		"streams.a.source = 'sftp://host/*.csv'":  "source has no user",
		"store = 's3://bucket'":                   "store starts with s3://",
		"streams.a.export = 'x.duckdb'":           "name its table",
		"streams.a.export = 'x.parquet.gz'":       "parquet is compressed already",
		"streams = { a.export = 'Out/{date}.csv', b.export = './out/{date}.csv' }": "overwrite each other's export",
		"streams = { a.export = '{stream}{extract}.csv', a1.export = 'a1.csv' }":   "overwrite each other's export",
		"streams.a.export = '{day}.csv'":                                           "unknown placeholder",
		"streams.b.from = 'crm/a'":                                                 `no mount "crm"`,
		"streams.b.from = 'ad'\n[streams.ads]":                                     `did you mean "ads"?`,

		"streams.a = { source = './in/*', export = 'in/{date}.csv' }":     "would fetch it again",
		"streams.a = {}\nstreams.b = { from = 'a', schedule = '@daily' }": "remove its schedule",
		"streams.a = {}\nstreams.b = { from = 'a', decimal = ',' }":       "reads no file",
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, config.FileName), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := project.Open(dir)
		if err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%s: got the error %v, want one with %q", text, err, message)
		}
		if !errs.IsUsage(err) {
			t.Errorf("%s: %v does not count as a wrong project", text, err)
		}
	}
}
