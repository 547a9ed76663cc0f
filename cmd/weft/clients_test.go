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
$ weft fetch acme_ads a.csv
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
