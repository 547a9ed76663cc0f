//go:build unix

package main

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/extracts"
)

// serving is a `weft serve` process.
type serving struct {
	folder
	cmd     *exec.Cmd
	logPath string
}

// serve starts a worker on a free port, with more variables in its environment.
func (f folder) serve(variables ...string) serving {
	s := serving{f, f.command("", "serve", "--listen", "127.0.0.1:0"), filepath.Join(f.t.TempDir(), "log")}
	log, err := os.Create(s.logPath)
	f.check(err)
	defer log.Close()
	s.cmd.Env, s.cmd.Stderr = slices.Concat(s.cmd.Env, []string{"WEFT_DATABASE=", "WEFT_TOKEN="}, variables), log
	f.check(s.cmd.Start())
	f.t.Cleanup(func() {
		if _ = s.cmd.Wait(); f.t.Failed() { // the end of the test's context has killed it
			f.t.Logf("the log of process %d:\n%s", s.cmd.Process.Pid, s.log())
		}
	})
	return s
}

func (s serving) log() string { return textOf(s.logPath) }

// textOf gives nothing for a file that is not there yet.
func textOf(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func (f folder) await(what string, holds func() bool) {
	f.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.t.Fatal("waited in vain for " + what)
		}
	}
}

func (s serving) address() string {
	address := regexp.MustCompile(`url=(\S+) `)
	s.await("the address", func() bool { return address.MatchString(s.log()) })
	return address.FindStringSubmatch(s.log())[1]
}

func (s serving) want(path, token string, status int, text string) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.address()+path, nil)
	s.check(err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	s.check(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if s.check(err); response.StatusCode != status || !strings.Contains(string(body), text) {
		s.t.Errorf("%s gives %d, want %d and %q:\n%s", path, response.StatusCode, status, text, body)
	}
}

func (s serving) terminate() {
	s.t.Helper()
	s.check(s.cmd.Process.Signal(syscall.SIGTERM))
	s.check(s.cmd.Wait())
}

func TestServeRunsTheExampleWithNoSetUp(t *testing.T) {
	t.Parallel()
	f := newFolder(t, nil)
	f.weft("", "init", ".")
	s := f.serve()
	f.await("the export", func() bool { return strings.Contains(s.log(), "msg=exported stream=facebook_ads") })
	s.want("/healthz", "", http.StatusOK, "ok")
	s.want("/metrics", "", http.StatusOK, `weft_extracts_total{stream="google_ads"} 1`)
	s.want("/", f.storedToken(), http.StatusOK, "facebook_ads")
	s.terminate()
	exports, _ := filepath.Glob(f.path("out/facebook*.csv"))
	if len(exports) != 1 || !strings.Contains(textOf(exports[0]), "Google Clicks") {
		t.Errorf("the exports are %v, want one with the joined column", exports)
	}
	f.weft("", "verify")
}

func (f folder) storedToken() string {
	return strings.TrimSpace(textOf(f.path("data/.scheduler/token")))
}

func TestServeMakesATokenThatOnlyItsOwnerCanRead(t *testing.T) {
	t.Parallel()
	f := newFolder(t, map[string]string{"weft.toml": "streams.ads = {}"})
	file := f.path("data/.scheduler/token")
	first, second := f.serve(), f.serve()
	for _, s := range []serving{first, second} {
		s.want("/", "", http.StatusUnauthorized, "")
		s.want("/data/ads@1", "guess", http.StatusUnauthorized, "")
		s.want("/metrics", "", http.StatusOK, "weft_healthy 1")
		s.want("/", f.storedToken(), http.StatusOK, "ads")
		s.terminate()
		if strings.Contains(s.log(), f.storedToken()) || !strings.Contains(s.log(), "data/.scheduler/token") {
			t.Error("the log should name the file, and not the token")
		}
	}

	exposed := f.storedToken()
	f.check(os.Chmod(file, 0o644))
	s := f.serve()
	s.want("/", exposed, http.StatusUnauthorized, "")
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the token's file is %v, with error %v", info, err)
	}

	// On loopback, a foreign host name is refused even with the token.
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.address(), nil)
	f.check(err)
	request.Host = "example.test"
	request.SetBasicAuth("", f.storedToken())
	response, err := http.DefaultClient.Do(request)
	f.check(err)
	if f.check(response.Body.Close()); response.StatusCode != http.StatusForbidden {
		t.Errorf("a foreign host got status %d", response.StatusCode)
	}
}

func TestACrashDoesNotLookLikeAWrongCall(t *testing.T) {
	t.Parallel()
	s := newFolder(t, map[string]string{"weft.toml": "streams.ads = {}"}).serve()
	s.want("/healthz", "", http.StatusOK, "ok")
	s.check(s.cmd.Process.Signal(syscall.SIGABRT)) // Go ends on this as on a panic
	if err := s.cmd.Wait(); exitStatus(err) != -1 || !strings.Contains(s.log(), "goroutine ") {
		t.Errorf("it ended with %v, want a signal and a trace", err)
	}
}

func TestServeKeepsItsTokenToItself(t *testing.T) {
	t.Parallel()
	const token = "a-long-random-text"
	f := newFolder(t, map[string]string{
		"weft.toml": `streams.ads = { schedule = "@hourly", command = ["sh", "-c", 'printf "token\n<$WEFT_TOKEN>\n"'] }`,
	})
	s := f.serve("WEFT_TOKEN=" + token)
	s.want("/healthz", "", http.StatusOK, "ok")
	s.want("/metrics", "", http.StatusUnauthorized, "")
	s.want("/", "", http.StatusUnauthorized, "")
	s.want("/metrics", token, http.StatusOK, "weft_healthy 1")
	f.await("the slot", func() bool { return strings.Contains(s.log(), "msg=committed") })
	s.terminate()
	if seen := f.weft("", "export", "ads"); seen != "token\n<>\n" || strings.Contains(s.log(), token) {
		t.Errorf("the command saw %q", seen)
	}
}

func TestServeRefusesAWrongCall(t *testing.T) {
	t.Parallel()
	f := newFolder(t, map[string]string{"weft.toml": "streams.ads = {}"})
	nobodyThere := "postgres://weft:hunter2@/weft?host=" + url.QueryEscape(f.dir)
	for flag, want := range map[string]string{
		"--listen=8470":                 "2 .*not an address",
		"--listen=:0":                   "2 .*set WEFT_TOKEN",
		"--jobs=0":                      "2 .*give a number from 1",
		"--database=mysql://u:hunter2@": "2 .*write postgres://",
		"--database=" + nobodyThere:     "1 .*check that the database is up",
	} {
		cmd := f.command("", "serve", "--listen=127.0.0.1:0", flag)
		cmd.Env = append(cmd.Env, "WEFT_TOKEN=")
		got := fmt.Sprint(exitStatus(cmd.Run()), " ", cmd.Stderr)
		if !regexp.MustCompile("(?s)^"+want).MatchString(got) || strings.Contains(got, "hunter2") {
			t.Errorf("%s gives %s", flag, got)
		}
	}
}

// newDatabase makes an empty database on the server at WEFT_TEST_DATABASE, and returns its URL.
func newDatabase(f folder) string {
	server := os.Getenv("WEFT_TEST_DATABASE")
	if server == "" {
		f.t.Skip("this needs PostgreSQL: set WEFT_TEST_DATABASE to the URL of a server, as .ci/run does")
	}
	admin, err := sql.Open("pgx", server)
	f.check(err)
	name := "weft_test_" + strings.ToLower(rand.Text())
	_, err = admin.ExecContext(f.t.Context(), "CREATE DATABASE "+name)
	f.check(err)
	f.t.Cleanup(func() {
		defer admin.Close()
		_, err := admin.Exec("DROP DATABASE " + name + " WITH (FORCE)")
		f.check(err)
	})
	address, err := url.Parse(server)
	f.check(err)
	address.Path = "/" + name
	return address.String()
}

// pull notes each call. If it finds the file "trap", it names its worker and stops halfway until that is dead.
const pull = `
echo "$WEFT_STREAM $WEFT_SLOT" >> calls
echo "id,$WEFT_STREAM"
if [ "$WEFT_STREAM" = rates ] && rm trap 2>/dev/null; then
	echo $PPID > victim
	while echo "0,half"; do sleep 0.2; done
fi
echo "1,$WEFT_SLOT"
`

func TestThreeWorkersOnPostgreSQLCommitEachSlotOnceThoughOneIsKilled(t *testing.T) {
	if testing.Short() {
		t.Skip("a takeover takes 10 seconds")
	}
	t.Parallel()
	const every = `schedule = "@every 1s", catch_up = 1000, command = ["sh", "pull.sh"]`
	f := newFolder(t, map[string]string{
		"weft.toml": fmt.Sprintf("[streams]\nads = { %s, scripts = ['ads.weft'] }\nrates = { %[1]s }\nother = { %[1]s }", every),
		"ads.weft":  `join(streams = ["rates"], keys = ["id"], how = "left")`,
		"pull.sh":   pull,
	})
	database := "WEFT_DATABASE=" + newDatabase(f)
	workers := []serving{f.serve(database), f.serve(database), f.serve(database)}
	f.await("all workers to fetch", func() bool {
		return !slices.ContainsFunc(workers, func(s serving) bool { return !strings.Contains(s.log(), "msg=committed") })
	})
	f.check(os.WriteFile(f.path("trap"), nil, 0o600))
	f.await("a worker in the middle of a job", func() bool { return strings.HasSuffix(textOf(f.path("victim")), "\n") })
	victim := slices.IndexFunc(workers, func(s serving) bool { return strconv.Itoa(s.cmd.Process.Pid)+"\n" == textOf(f.path("victim")) })
	f.check(workers[victim].cmd.Process.Kill())
	killed := time.Now()
	workers = slices.Delete(workers, victim, victim+1)

	p, err := project.Open(f.dir)
	f.check(err)
	f.await("the others to take over", func() bool {
		return !slices.ContainsFunc(p.Names(), func(stream string) bool {
			latest, err := p.Extract(stream)
			return err != nil || latest.Date.Before(killed.Add(5*time.Second))
		})
	})
	for _, s := range workers {
		s.want("/healthz", "", http.StatusOK, "ok")
		s.terminate()
	}
	if !strings.Contains(workers[0].log()+workers[1].log(), `gone silent" stream=rates`) {
		t.Error("nobody has logged the takeover")
	}
	for _, stream := range p.Names() {
		f.wantEverySecondOnce(p, stream)
	}
	// Only what the victim had in hand, at most a slot of each stream, may have been asked for twice.
	calls := slices.Sorted(strings.Lines(textOf(f.path("calls"))))
	if twice := len(calls) - len(slices.Compact(calls)); twice < 1 || twice > len(p.Streams) {
		t.Errorf("%d slots were asked for twice", twice)
	}
	f.weft("", "verify")
}

func (f folder) wantEverySecondOnce(p *project.Project, stream string) {
	entries, err := entriesOf(p, stream)
	f.check(err)
	slices.SortFunc(entries, func(a, b extracts.Entry) int { return a.Number - b.Number })
	data := f.stored(stream)
	for i, e := range entries {
		slot := entries[0].Date.Add(time.Duration(i) * time.Second).UTC().Format(time.RFC3339)
		want := fmt.Sprintf("id,%s\n1,%s\n", stream, slot)
		if stream == "ads" {
			want = fmt.Sprintf("id,ads,rates\n1,%s,%[1]s\n", slot)
		}
		if e.Date.UTC().Format(time.RFC3339) != slot || e.Revision != 1 || data[e.Number] != want {
			f.t.Errorf("%s@%d is for %s and has %q, want %q", stream, e.Number, e.Date, data[e.Number], want)
		}
	}
}
