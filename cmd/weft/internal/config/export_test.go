package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// wantProblem reads a project, which must have a problem with these words, or none if there are no words.
func wantProblem(t *testing.T, toml, want string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, FileName), []byte(toml), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := Read(dir)
	if (err == nil) != (want == "") || err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sesame")) {
		t.Errorf("%s\ngives %v, want %q", toml, err, want)
	}
}

func TestFileExportsAreChecked(t *testing.T) {
	t.Setenv("PLACE", "ftp://me:sesame@example.com")
	for export, want := range map[string]string{
		`to = "s3://bucket/{date}/{C}.parquet", split_by = "C"`:         "",
		`to = "sftp://me:sesame@example.com/~/a.xlsx", sheet = "Costs"`: "",
		`to = "${UNSET}/{C}.csv", split_by = "C"`:                       "",
		`to = "gs://bucket/a.csv"`:                                      "gs://, which weft cannot write to",
		`to = "${PLACE}/a.csv"`:                                         "ftp://, which weft cannot write to",
		`to = "s3://bucket"`:                                            "not a whole address",
		`to = "s3://bucket/folder/"`:                                    "not a whole address",
		`to = "s3://me:sesame@bucket/a.csv"`:                            "more than a bucket",
		`to = "s3://bucket/a.csv?signature=sesame"`:                     "has a ?",
		`to = "sftp://example.com/a.csv"`:                               "has no user",
		`to = "sftp://me:sesame@example.com/a.docx"`:                    "does not write",
		`to = "s3://bucket/a.duckdb"`:                                   "does not write",
		`to = "s3://bucket/a.parquet.gz"`:                               "compressed already",
		`to = "out/a.zip"`:                                              "does not write",
		`to = "s3://bucket/a.csv", table = "t"`:                         "no database",
		`to = "s3://{C}/a.csv", split_by = "C"`:                         "export",
		`to = "out/{C}.csv"`:                                            "unknown placeholder",
		`to = "${UNSET}/{C}.csv"`:                                       "unknown placeholder",
		`to = "out/a.csv", split_by = "C"`:                              "no {C} in its name",
		`to = "out/{date}.csv", split_by = "date"`:                      "in capitals",
		`to = "{C}/a.csv", split_by = "C"`:                              "folder of its own",
		`to = "in/{C}/a.csv", split_by = "C"`:                           "matches the stream's source",
		`to = "${UNSET}", table = "t", split_by = "C"`:                  "are for files",
		`to = "out/a.csv", sheet = "Costs"`:                             "no workbook",
		`to = "out/a.xlsx", sheet = "Costs 1/2"`:                        "cannot name a sheet",
		`to = "out/a.xlsx", sheet = "` + strings.Repeat("x", 32) + `"`:  "cannot name a sheet",
	} {
		wantProblem(t, "[streams.a]\nsource = \"in/new/*.csv\"\nexport = [{"+export+"}]", want)
	}
}

func TestExportsShareOnlyAWorkbook(t *testing.T) {
	for _, c := range []struct{ a, b, want string }{
		{`to = "out/x.xlsx", sheet = "{stream}"`, `to = "out/x.xlsx", sheet = "{stream}"`, ""},
		{`to = "out/x.xlsx", sheet = "Ads"`, `to = "out/X.xlsx", sheet = "ADS"`, "a sheet of its own"},
		{`to = "out/x.xlsx", sheet = "Ads"`, `to = "out/x.xlsx"`, "a sheet of its own"},
		{`to = "out/{C}-a.csv", split_by = "C"`, `to = "out/{C}-b.csv", split_by = "C"`, ""},
		{`to = "out/{C}.csv", split_by = "C"`, `to = "out/all/total.csv"`, ""},
		{`to = "out/{C}.csv", split_by = "C"`, `to = "out/total.csv"`, "overwrite"},
		{`to = "out/a-{C}.csv", split_by = "C"`, `to = "out/{D}-b.csv", split_by = "D"`, "overwrite"},
		{`to = "out/{C}/a.csv", split_by = "C"`, `to = "out/b/{D}.csv", split_by = "D"`, "overwrite"},
		{`to = "sftp://me:sesame@example.com/{date}.csv"`, `to = "sftp://you@example.com/2026-01-05.csv"`, "overwrite"},
	} {
		wantProblem(t, "[streams.a]\nexport = [{"+c.a+"}]\n[streams.b]\nexport = [{"+c.b+"}]", c.want)
	}
}
