package lsp

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/project"
)

const library = "# The first part of a name.\ndef market(name) = upper(split(name, \"_\")[0])\n\ndef doubled(x)\n    addfield({Twice} = 2 * x)\nend\n"

// newProject returns the path of a script whose stream has data.
func newProject(t testing.TB) string {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"weft.toml":  "[streams.costs]\n[streams.ads]\nscripts = ['first.weft', 'own.weft']\nparams = { vat = '1.2' }\n",
		"ads.csv":    "Campaign;Klicks;CTR\nde_brand;2.206;1,5\nat_video;15;2,5\n",
		"costs.csv":  "Campaign,Cost\nde_brand,10\n",
		"first.weft": "rename({Clicks} = {Klicks})\n",
		"own.weft":   "",
		"lib.weft":   library,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	p, err := project.Open(dir)
	for _, stream := range []string{"costs", "ads"} {
		if err == nil {
			_, err = fetch.Run(t.Context(), p, fetch.Request{Stream: stream, File: filepath.Join(dir, stream+".csv")})
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return filepath.ToSlash(filepath.Join(dir, "own.weft"))
}

// open returns a document with its inputs and samples, and the offset of the | in its text.
func open(t testing.TB, path, marked string) (*document, int) {
	d := new(server).newDocument(uriOf(path), strings.Replace(marked, "|", "", 1))
	in, sample := openInputs(t.Context(), path)
	d.inputs, d.samples = in, sample(d.script(d.text))
	return d, strings.Index(marked, "|")
}

func (d *document) applied(edit textEdit) string {
	return d.text[:d.offset(edit.Range.Start)] + edit.NewText + d.text[d.offset(edit.Range.End):]
}

func TestCompletion(t *testing.T) {
	path := newProject(t)
	for _, c := range []struct{ typed, label, gives, lacks string }{
		{"sel|", "select", "select", "upper"},
		{"head(1)\n|", "sort", "head(1)\nsort", "upper"},
		{"select({Cl| > 1)", "Clicks", "select({Clicks} > 1)", "Klicks"},
		{"select(\"😀\" == {C|x})", "CTR", "select(\"😀\" == {CTR})", "select"},
		{"select({| > {CTR})", "Clicks", "select({Clicks} > {CTR})", ""},
		{"cut([\"CTR\"])\nselect({|", "CTR", "cut([\"CTR\"])\nselect({CTR}", "Clicks"},
		{"select({Nope})\naddfield({A} = 1, {B} = {|})", "A", "select({Nope})\naddfield({A} = 1, {B} = {A})", "B"},
		{"cut([\"CTR\"], into = \"t\")\nsort([\"|\"], subtable = \"t\")", "CTR", "", "Clicks"},
		{"cut([\"CTR\"], into = \"t\")\nhead(1, subtable = \"|\")", "t", "", "costs"},
		{"import \"lib.weft\"\ndoubled(1)\nselect({|})", "Twice", "", ""},
		{"def mine()\n    cut([\"CTR\"])\n    select({|})\nend\nmine()", "CTR", "", "Clicks"},
		{"import \"lib.weft\"\ndo|", "doubled", "", "market"},
		{"import \"lib.weft\"\nselect(ma|", "market", "", "doubled"},
		{"window({A} = la|", "lag", "window({A} = lag", "select"},
		{"join(ho|)", "how", "join(how = )", "select"},
		{"join(how = \"l|\")", "left", "join(how = \"left\")", "costs"},
		{"join(\"left\", [\"|", "costs", "join(\"left\", [\"costs\"", "left"},
		{"join(\"left\", [\"costs\"], columns = [\"|\"])", "Cost", "", ""},
		{"select(params.|)", "vat", "select(params.vat)", "upper"},
	} {
		d, at := open(t, path, c.typed)
		items := d.complete(at)
		find := func(label string) int {
			return slices.IndexFunc(items, func(item completionItem) bool { return item.Label == label })
		}
		if i := find(c.label); i < 0 || find(c.lacks) >= 0 {
			t.Errorf("%q: want %s and not %s, among %d items", c.typed, c.label, c.lacks, len(items))
		} else if got := d.applied(items[i].TextEdit); c.gives != "" && got != c.gives {
			t.Errorf("%q becomes %q, want %q", c.typed, got, c.gives)
		}
	}
}

func TestHover(t *testing.T) {
	path := newProject(t)
	for typed, want := range map[string]string{
		"s|elect({CTR} > 1)":                                    "Keeps the rows",
		"select({CTR} > 1, comp|lement = true)":                 "does not hold",
		"select(upp|er({Campaign}) == 'A')":                     "upper(",
		"select({Cli|cks} > 100)":                               "cells as they were read\n    \"2.206\" and \"15\"",
		"addfield({M|ore} = {Clicks} + 1)":                      "More: number\n    \"2207\" and \"16\"",
		"select({Clicks} > 100)\nsort([\"Camp|aign\"])":         "\n    \"de_brand\"\n",
		"select({CTR} > params.v|at)":                           "params.vat = \"1.2\"",
		"import \"lib.weft\"\nselect(mar|ket({Campaign}) == 1)": "The first part of a name.",
	} {
		d, at := open(t, path, typed)
		if got := d.hover(at); got == nil || !strings.Contains(got.Contents.Value, want) {
			t.Errorf("%q: got %+v, want %q", typed, got, want)
		}
	}
}

func TestDefinition(t *testing.T) {
	path := newProject(t)
	for typed, want := range map[string]string{
		"import \"lib.weft\"\nd|oubled(1)":                      "lib.weft:3:4",
		"import \"li|b.weft\"":                                  "lib.weft:0:0",
		"addfield({😀} = 1, {B} = 2)\nconvert({B} = {|B} + 1)":   "own.weft:0:19",
		"head(1, into = \"top\")\nhead(1, subtable = \"t|op\")": "own.weft:0:15",
	} {
		d, at := open(t, path, typed)
		got := d.definition(at)
		if got == nil || fmt.Sprintf("%s:%d:%d", filepath.Base(got.URI), got.Range.Start.Line, got.Range.Start.Character) != want {
			t.Errorf("%q: got %+v, want %s", typed, got, want)
		}
	}
}

func TestQuickFixes(t *testing.T) {
	path := newProject(t)
	for typed, want := range map[string]string{
		"select(\"😀\" != {Clcks})":                       "select(\"😀\" != {Clicks})",
		"selct({CTR} > 1)":                               "select({CTR} > 1)",
		"sort([\"Clcks\"])":                              "sort([\"Clicks\"])",
		"select({CTR} > 1, complment = true)":            "select({CTR} > 1, complement = true)",
		"select({CTR} > params.vatt)":                    "select({CTR} > params.vat)",
		"addfield({A} = uper({Campaign}))":               "addfield({A} = upper({Campaign}))",
		"join(\"left\", [\"cost\"], [\"Campaign\"])\r\n": "join(\"left\", [\"costs\"], [\"Campaign\"])\r\n",
	} {
		d, _ := open(t, path, typed)
		if fixes := d.quickFixes(textRange{}); len(fixes) != 1 || d.applied(fixes[0].Edit.Changes[d.uri][0]) != want {
			t.Errorf("%q: got %+v for %+v, want %q", typed, fixes, d.problems(), want)
		}
	}
}

func TestAnErrorInADefinitionShowsAtItsCall(t *testing.T) {
	d, _ := open(t, newProject(t), "import \"lib.weft\"\ndoubled(1)\ndoubled(2)")
	if got := d.problems(); len(got) != 1 || got[0].Range != (textRange{position{2, 0}, position{2, 7}}) || !strings.Contains(got[0].Message, "lib.weft:5:") {
		t.Errorf("got %+v", got)
	}
}

func TestAScriptOfNoStreamMayUseAnyStreamOrParameter(t *testing.T) {
	d, _ := open(t, t.TempDir()+"/alone.weft", "join(\"left\", [\"other\"], [\"Key\"])\nselect({A} > params.least)\nhead(uper(1))\nhead(params.n)\njoin(params.how, [params.s], [params.key])")
	if got := d.problems(); len(got) != 1 || got[0].Range.Start.Line != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestServeAnswersAndEnds(t *testing.T) {
	ours, theirs := net.Pipe()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		Serve(t.Context(), theirs)
	}()
	ignore := jsonrpc2.HandlerWithError(func(context.Context, *jsonrpc2.Conn, *jsonrpc2.Request) (any, error) { return nil, nil })
	conn := jsonrpc2.NewConn(t.Context(), jsonrpc2.NewBufferedStream(ours, jsonrpc2.VSCodeObjectCodec{}), ignore)
	var p params
	p.TextDocument.URI, p.TextDocument.Text = uriOf(newProject(t)), "head( 1 )"
	var edits []textEdit
	_ = conn.Notify(t.Context(), "textDocument/didOpen", p)
	if err := conn.Call(t.Context(), "textDocument/rename", p, nil); err == nil {
		t.Error("an unknown request was answered")
	}
	if err := conn.Call(t.Context(), "textDocument/formatting", p, &edits); err != nil || len(edits) != 1 || edits[0].NewText != "head(1)\n" {
		t.Errorf("formatting gives %+v, %v", edits, err)
	}
	_ = conn.Notify(t.Context(), "exit", nil)
	<-ended
}

func askEverything(d *document, offset int) {
	d.complete(offset)
	d.hover(offset)
	d.definition(offset)
	d.quickFixes(d.rangeOf(0, len(d.text)))
	d.problems()
	d.format()
}

const manyForms = "import \"lib.weft\"\ndef f(x, y = 1) = x + y # 😀\r\ndef g(c)\n    sort([c], reverse = true)\nend\n" +
	"join(how = \"left\", streams = [\"costs\"], keys = [\"Campaign\"], into = 't')\n" +
	"addfield({é} = let n = f({Clicks}); n ?? params.vat, {B} = any(split({CTR}, `,`), it == '1'))\ng(\"é\")\n"

func TestHalfTypedScriptsGetAnAnswer(t *testing.T) {
	d, _ := open(t, newProject(t), "")
	for at, r := range manyForms {
		// What has been typed so far, and the whole with one character gone.
		for _, text := range []string{manyForms[:at], manyForms[:at] + manyForms[at+len(string(r)):]} {
			d.setText(text)
			if got := d.offset(d.position(at)); got != at && !strings.HasSuffix(text[:at], "\r") {
				t.Fatalf("offset %d of %q comes back as %d", at, text, got)
			}
			askEverything(d, at)
		}
	}
}

func FuzzRequests(f *testing.F) {
	d, _ := open(f, newProject(f), "")
	f.Add(manyForms, 6, 30)
	f.Fuzz(func(_ *testing.T, text string, line, character int) {
		d.setText(text)
		askEverything(d, d.offset(position{line, character}))
	})
}

// BenchmarkKeystroke is a change, its errors and a completion, at the end of a script of 500 lines.
func BenchmarkKeystroke(b *testing.B) {
	var script strings.Builder
	for i := range 250 {
		fmt.Fprintf(&script, "addfield({C%d} = round({Clicks} * params.vat / %d, 2))\nselect({C%[1]d} > 0 or {Campaign} != \"x\")\n", i, i+1)
	}
	d, at := open(b, newProject(b), script.String()+"select({C| > 1)")
	for b.Loop() {
		d.setText(d.text)
		if len(d.problems()) == 0 || len(d.complete(at)) < 250 {
			b.Fatal("the error or the columns are missing")
		}
	}
}
