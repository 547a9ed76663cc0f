package main

import (
	"strings"
	"testing"
)

// A client's script imports a file, and one stream reads those of all clients.
func TestImportsAndPatternsInAProject(t *testing.T) {
	dir := t.TempDir()
	p := &docPage{t: t, scratch: dir, cwd: dir}
	for name, text := range map[string]string{
		"weft.toml": "[streams.\"{client}_ads\"]\nscripts = [\"scripts/ads.weft\"]\n" +
			"[streams.all_ads]\nfrom = \"acme_ads\"\nscripts = [\"scripts/all.weft\"]\n[each.client]\nacme = {}\nbolt = {}\n",
		"scripts/ads.weft": "import \"../lib.weft\"\nconvert({Cost} = gross({Cost}))\n",
		"scripts/all.weft": `load("*_ads", into = "main", source_column = "Stream")`,
		"lib.weft":         "# With tax.\ndef gross(x) = x * 1.2\n",
		"a.csv":            "Cost\n10\n",
	} {
		p.block([]string{"text", "file=" + name}, text)
	}
	p.block([]string{"console"}, strings.TrimSpace(`
$ weft fetch acme_ads a.csv --at 2026-01-05
...
  "bolt_ads" is left out, because it has no extract to use yet
...
$ weft help gross
lib.weft:2
# With tax.
def gross(x) = x * 1.2
$ echo 'core = {}' >> weft.toml && weft fetch core_ads a.csv --quiet && weft export all_ads
Cost,Stream
12,acme_ads
12,core_ads
$ weft test --from all_ads@1 tests/all --quiet && weft test --from acme_ads@1 tests/acme --quiet
...
$ echo 'def gross(x) = x * 2' > lib.weft && weft status
stale        acme_ads@1: lib.weft was edited
stale        core_ads@1: lib.weft was edited
...
$ weft test
FAIL    tests/acme
...
ok      tests/all
...
$ weft rerun --stale --quiet && weft export all_ads
Cost,Stream
20,acme_ads
20,core_ads
$ rm lib.weft && weft rerun acme_ads@1 --as-recorded --quiet && weft rerun all_ads@1 --as-recorded --quiet
`))
}

func TestAPatternDoesNotAppendTheInputAgain(t *testing.T) {
	for script, want := range map[string]string{
		`append("*_ads", source_column = "S")`:              "N,S\n1,a_ads\n2,b_ads",
		`append("a_*")`:                                     "N\n1",
		"convert({N} = {N} * 10)\nappend(\"*_ads\")":        "N\n10\n2",
		`append(["a_ads", "*_ads"])`:                        "N\n1\n1\n2",
		"load(\"b_ads\", into = \"main\")\nappend(\"a_*\")": "N\n2\n1",
		"load(\"b_ads\", into = \"s\")\nappend(subtables = \"main\", subtable = \"s\")\nappend(\"a_*\", subtable = \"s\", into = \"main\")": "N\n2\n1",
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			p := patternProject(t, script)
			p.command("weft fetch a_ads a.csv -q && weft export both", want)
			p.command("weft test --from both@1 tests/both", "ok      tests/both\n1 passed")
		})
	}
	patternProject(t, `append("*_ads", all = true)`).command("weft fetch a_ads a.csv -q", `...
...the pattern matches "a_ads", whose rows are the input and cannot be chosen anew; use load with into = "main"
...`)
}

func patternProject(t *testing.T, script string) *docPage {
	dir := t.TempDir()
	p := &docPage{t: t, scratch: dir, cwd: dir}
	for name, text := range map[string]string{
		"weft.toml": "[streams.a_ads]\n[streams.b_ads]\n[streams.both]\nfrom = \"a_ads\"\nscripts = [\"both.weft\"]\n",
		"both.weft": script, "a.csv": "N\n1\n", "b.csv": "N\n2\n",
	} {
		p.block([]string{"text", "file=" + name}, text)
	}
	p.command("weft fetch b_ads b.csv -q", "...")
	return p
}

func TestTheAgencyProjectThroughItsUpkeep(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	p := &docPage{t: t, scratch: dir, cwd: dir}
	p.block([]string{"console"}, strings.TrimSpace(`
$ weft init . --agency -q && weft fmt --check && weft check -q > /dev/null && weft fetch --all --at 2026-01-11T06:00:00Z -q
$ test $(wc -l < weft.toml) -lt 60
$ weft verify > /dev/null
...
$ weft preview scripts/ads.weft acme_google@latest
scripts/ads.weft:4: append: 9 rows in, 52 out
...
$ weft test --from ads tests/captured
ok      tests/captured
1 passed
$ echo 'dune = { currency = "USD" }' >> weft.toml && weft fetch dune_meta inbox/bolt/meta/2026-01-07.json -q && weft status
all is up to date
$ echo '{"data": [{"date_start": "2026-01-07", "campaign_name": "us_x", "spend": "1"}]}' > idle.json && weft fetch dune_meta idle.json -q
$ weft export ads | grep -c dune
7
`))
}
