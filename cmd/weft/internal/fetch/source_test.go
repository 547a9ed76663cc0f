package fetch_test

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/source"
)

const secret = "s3cret/t0ken+value"

var ads = fetch.Request{Stream: "ads"}

func TestSourceTakesEachNewFileOnceInNameOrder(t *testing.T) {
	p := newProject(t, `streams.ads.source = "inbox/*"`)
	want(t, must(p.fetch(ads, "")), "")
	p.write("inbox/b.csv", "N\nb\n", "inbox/a.csv", "N\na\n", "inbox/.c.csv", "N\nc\n", "inbox/d.csv.part", "N\nd\n")
	p.write("inbox/E.CSV.PART", "N\ne\n")
	slot := fetch.Request{Stream: "ads", At: at("2026-01-05T06:00:00Z"), Scheduled: true}
	want(t, must(p.fetch(slot, "")), "ads@1 completed, ads@2 completed")
	want(t, must(p.data("ads")), "N\nb\n")
	want(t, must(p.fetch(slot, "")), "")

	// A file that is only touched, or whose extract is deleted, stays taken. One with new bytes is new.
	must(0, p.Library.Store.Delete(t.Context(), must(p.Own("ads@1"))))
	p.write("inbox/a.csv", "N\na\n", "inbox/b.csv", "N\nB\n")
	want(t, must(p.fetch(ads, "")), "ads@3 completed")
	want(t, must(p.data("ads")), "N\nB\n")
}

func TestSourceTellsApartNamesThatAreNotUTF8(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems refuse such names")
	}
	p := newProject(t, `streams.ads = { source = "*.csv", scripts = ["s.weft"] }`,
		"s.weft", "fieldmap({File} = meta.source)", "m\xe4rz.csv", "N\n1\n", "m\xf6rz.csv", "N\n2\n")
	want(t, must(p.fetch(ads, "")), "ads@1 completed, ads@2 completed")
	want(t, must(p.fetch(ads, "")), "")
	want(t, must(p.data("ads")), "File\nm\\xf6rz.csv\n")
}

func TestASourceFileIsTakenOnlyOnceCommitted(t *testing.T) {
	p := newProject(t, `streams.ads = { source = "inbox/*.csv", scripts = ["s.weft"] }`,
		"s.weft", `cut(["M"])`, "inbox/a.csv", "N\na\n", "inbox/b.csv", "N\nb\n")
	made, err := p.fetch(ads, "")
	if want(t, made, "ads@1 failed"); !errs.IsUsage(err) || fetch.IsTransient(err) {
		t.Errorf("%v does not count as a wrong script", err)
	}
	p.write("s.weft", `cut(["N"])`)
	want(t, must(p.fetch(ads, "")), "ads@2 completed, ads@3 completed")
}

func TestASourceFileThatKeepsFailingIsKeptOnce(t *testing.T) {
	p := newProject(t, `streams.ads = { source = "inbox/*.csv", scripts = ["s.weft"] }`,
		"s.weft", `cut(["M"])`, "inbox/b.csv", "N\nb\n")
	fails := func(wantMade, wantCause string, copies int) {
		t.Helper()
		made, err := p.fetch(ads, "")
		want(t, made, wantMade)
		wantError(t, err, wantCause)
		if kept := must(filepath.Glob(p.Path("data/ads/*/received.csv"))); len(kept) != copies {
			t.Errorf("the store has %v, want %d files", kept, copies)
		}
		p.wantSound()
	}
	fails("ads@1 failed", `"M"`, 1)
	fails("ads@1 unchanged", `"M"`, 1)
	p.write("s.weft", `cut(["O"])`, "inbox/a.csv", "O\na\n")
	fails("ads@2 completed, ads@1 failed", `"O"`, 2)
	fails("ads@1 unchanged", `"O"`, 2)
	p.write("inbox/b.csv", "N\nother\n")
	fails("ads@3 failed", `"O"`, 3)

	p.write("s.weft", `cut(["N"])`)
	want(t, describe(must(fetch.Rerun(t.Context(), p.Project, "ads@1", false, fetch.Options{AllowDroppedColumns: true}))), "ads@1 completed")
	want(t, must(p.data("ads@1")), "N\nb\n")
}

func TestASlotTakesEachFileOfASourceOnce(t *testing.T) {
	p := newProject(t, `streams.ads.source = "inbox/*"`, "inbox/a.csv", "N\na\n", "inbox/b.csv", "N\nb\n")
	slot := fetch.Request{Stream: "ads", At: at("2026-01-05T06:00:00Z"), Scheduled: true}
	want(t, must(p.fetch(slot, "")), "ads@1 completed, ads@2 completed")
	byName, once, replace := slot, slot, slot
	byName.File, once.Once, replace.Replace = p.Path("inbox/a.csv"), true, true
	want(t, must(p.fetch(byName, "")), "ads@1 unchanged")

	p.write("inbox/a.csv", "N\nchanged\n")
	_, err := p.fetch(slot, "")
	wantError(t, err, "already committed as ads@1", "--replace")
	want(t, must(p.fetch(once, "")), "")
	want(t, must(p.fetch(replace, "")), "ads@1 completed")
	want(t, must(p.data("ads@1")), "N\nchanged\n")
	want(t, must(p.fetch(ads, "")), "")
}

func TestASourceFileThatGrowsIsLeftAlone(t *testing.T) {
	p := newProject(t, `streams.ads = { source = "*.csv", settle = "1s" }`, "a.csv", "N\n")
	grow := func() {
		file := must(os.OpenFile(p.Path("a.csv"), os.O_WRONLY|os.O_APPEND, 0))
		must(file.WriteString("row\n"))
		must(0, file.Close())
	}
	grow()
	done := make(chan string)
	go func() { done <- must(p.fetch(ads, "")) }()
	for {
		select {
		case made := <-done:
			want(t, made, "ads waits for [a.csv]")
			return
		case <-time.After(10 * time.Millisecond):
			grow()
		}
	}
}

func TestASourceFileThatIsOpenForWritingIsLeftAlone(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells")
	}
	p := newProject(t, `streams.ads.source = "*.csv"`, "a.csv", "N\n1\n")
	file := must(os.OpenFile(p.Path("a.csv"), os.O_WRONLY, 0))
	want(t, must(p.fetch(ads, "")), "ads waits for [a.csv]")
	must(0, file.Close())
	want(t, must(p.fetch(ads, "")), "ads@1 completed")
}

func commandProject(t *testing.T, script, more string) testProject {
	if runtime.GOOS == "windows" {
		t.Skip("needs sh")
	}
	return newProject(t, "[streams.ads]\ncommand = ['sh', 'pull.sh', '$HOME; x']\n"+more, "pull.sh", script)
}

func TestCommandGetsItsSlotAndNoShell(t *testing.T) {
	p := commandProject(t, `echo ran >> runs; echo "A,B,C,D"; echo "$WEFT_STREAM,$WEFT_SLOT,$WEFT_DATE,$1"`, "")
	slot := fetch.Request{Stream: "ads", At: at("2026-01-05T06:00:00Z"), Scheduled: true, Once: true}
	want(t, must(p.fetch(slot, "")), "ads@1 completed")
	want(t, must(p.data("ads")), "A,B,C,D\nads,2026-01-05T06:00:00Z,2026-01-05,$HOME; x\n")
	want(t, must(p.fetch(slot, "")), "ads@1 unchanged")
	want(t, string(must(os.ReadFile(p.Path("runs")))), "ran\n")
}

func TestAFailingCommandStoresNothingAndShowsNoSecret(t *testing.T) {
	t.Setenv("ADS_LOGIN", secret)
	p := commandProject(t, `echo N; echo 1; echo "refused $ADS_LOGIN today" >&2; exit 3`, "")
	made, err := p.fetch(ads, "")
	want(t, made, "")
	wantError(t, err, "exit status 3", "refused [hidden] today")
	wantSourceFailure(p, err)
}

func TestACommandEndsWithItsChildrenAtItsTimeLimit(t *testing.T) {
	p := commandProject(t, "echo N; sleep 60 & sleep 60", `timeout = "100ms"`)
	started := time.Now()
	_, err := p.fetch(ads, "")
	if wantError(t, err, "took longer than"); time.Since(started) > 4*time.Second {
		t.Errorf("it took %s", time.Since(started))
	}
	wantSourceFailure(p, err)
}

func wantSourceFailure(p testProject, err error) {
	p.t.Helper()
	if _, ok := errors.AsType[*source.Error](err); !ok || !fetch.IsTransient(err) || errs.IsUsage(err) {
		p.t.Fatalf("%v does not count as a failing source", err)
	}
	wantNoSecret(p, err.Error())
}

func wantNoSecret(p testProject, output string) {
	p.t.Helper()
	must(0, filepath.WalkDir(p.Path("data"), func(path string, entry fs.DirEntry, err error) error {
		if output += path; err == nil && !entry.IsDir() {
			output += string(must(os.ReadFile(path)))
		}
		return err
	}))
	if strings.Contains(output, "s3cret") {
		p.t.Errorf("the secret is in %s", output)
	}
}

func urlProject(t *testing.T, handle http.HandlerFunc) testProject {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	t.Setenv("ADS_TOKEN", secret)
	address := strings.Replace(server.URL, "//", "//me:s3cret@", 1)
	return newProject(t, fmt.Sprintf(`[streams.ads]
		url = "%s/s3cret/s3cret.tsv?key=${ADS_TOKEN}&$top=s3cret"
		headers = { X-Api-Key = "key ${ADS_TOKEN}" }
		timeout = "1s"`, address))
}

func TestURLSendsItsHeadersAndRecordsNoSecret(t *testing.T) {
	p := urlProject(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "Key\tQuery\n%v\t%v\n", r.Header.Get("X-Api-Key") == "key "+secret, r.URL.RawQuery == "key="+secret+"&$top=s3cret")
	})
	must(p.fetch(ads, ""))
	want(t, must(p.data("ads")), "Key,Query\ntrue,true\n")
	want(t, must(p.Extract("ads")).Received.Name, "ads.tsv")
	wantNoSecret(p, "")

	t.Setenv("ADS_TOKEN", "")
	_, err := p.fetch(ads, "")
	wantError(t, err, "needs the environment variable ADS_TOKEN")
}

func TestAFailingURLShowsNoSecret(t *testing.T) {
	for part, handle := range map[string]http.HandlerFunc{
		"403 Forbidden": func(w http.ResponseWriter, r *http.Request) { http.Error(w, r.URL.String(), http.StatusForbidden) },
		"redirects":     func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.URL.String(), http.StatusFound) },
		"took longer":   func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"unexpected EOF": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "N\n1\n")
		},
		"Location": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Location", "%zz"+r.URL.String())
			w.WriteHeader(http.StatusFound)
		},
	} {
		t.Run(part, func(t *testing.T) {
			p := urlProject(t, handle)
			made, err := p.fetch(ads, "")
			want(t, made, "")
			wantError(t, err, part)
			wantSourceFailure(p, err)
		})
	}
}

func TestARedirectTakesNoSecretToAnotherServer(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "Seen\n[%s%s%s]\n", r.Header.Get("X-Api-Key"), r.Header.Get("Authorization"), r.Referer())
	}))
	defer other.Close()
	p := urlProject(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, other.URL, http.StatusFound) })
	must(p.fetch(ads, ""))
	want(t, must(p.data("ads")), "Seen\n[]\n")
}
