package destination

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/xuri/excelize/v2"

	"github.com/weft/weft/cmd/weft/internal/remote/remotetest"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

// site is a folder on some file system, with ways to look at it that do not go through the code under test.
type site struct {
	url, state string
	list       func(prefix string) ([]string, error)
	read       func(name string) ([]byte, error)
	write      func(name string, content []byte) error
}

func diskSite(url, dir string) site {
	return site{
		url: url,
		list: func(prefix string) (names []string, err error) {
			err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
				if err == nil && !entry.IsDir() && strings.HasPrefix(name, prefix) {
					names = append(names, name)
				}
				return err
			})
			return names, err
		},
		read: func(name string) ([]byte, error) { return os.ReadFile(filepath.Join(dir, name)) },
		write: func(name string, content []byte) error {
			name = filepath.Join(dir, name)
			return errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, content, 0o666))
		},
	}
}

func bucketSite(t *testing.T) site {
	b, ctx := remotetest.S3(t), t.Context()
	return site{
		url: b.URL,
		list: func(prefix string) (names []string, err error) {
			for object := range b.Client.ListObjects(ctx, b.Name, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
				names, err = append(names, object.Key), errors.Join(err, object.Err)
			}
			return names, err
		},
		read: func(name string) ([]byte, error) {
			object, err := b.Client.GetObject(ctx, b.Name, name, minio.GetObjectOptions{})
			if err != nil {
				return nil, err
			}
			defer object.Close()
			return io.ReadAll(object)
		},
		write: func(name string, content []byte) error {
			_, err := b.Client.PutObject(ctx, b.Name, name, bytes.NewReader(content), int64(len(content)), minio.PutObjectOptions{})
			return err
		},
	}
}

func succeeds(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fails(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("the error is %v, want %q", err, want)
	}
}

// linesOf makes rows of lines whose cells are set apart by semicolons. The first is the header.
func linesOf(lines ...string) engine.Rows {
	var rows [][]string
	for _, line := range lines {
		rows = append(rows, strings.Split(line, ";"))
	}
	return engine.FromRows("in", engine.NewHeader(rows[0]...), rows[1:])
}

func (s site) sendWithin(limits engine.Limits, settings Settings, rows engine.Rows) (Receipt, error) {
	settings.To, settings.StateDir, settings.MakeFolders = s.url+"/"+settings.To, s.state, true
	to, err := settings.Open("")
	if err != nil {
		return Receipt{}, err
	}
	run := engine.NewRun(context.Background(), limits)
	defer run.Close()
	return to.Send(run, Data{Rows: rows})
}

func (s site) send(settings Settings, rows engine.Rows) error {
	_, err := s.sendWithin(engine.Limits{}, settings, rows)
	return err
}

// holds checks all files below a folder. It shows a workbook as its sheets' names and cells.
func (s site) holds(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	names, err := s.list(dir + "/")
	succeeds(t, err)
	got := map[string]string{}
	for _, name := range names {
		content, err := s.read(name)
		succeeds(t, err)
		if strings.HasSuffix(name, ".xlsx") {
			content = sheetsOf(t, content)
		}
		got[strings.TrimPrefix(name, dir+"/")] = string(content)
	}
	if !maps.Equal(got, want) {
		t.Fatalf("%s holds\n%.200q, want\n%.200q", dir, got, want)
	}
}

func sheetsOf(t *testing.T, content []byte) (text []byte) {
	book, err := excelize.OpenReader(bytes.NewReader(content))
	succeeds(t, err)
	for _, name := range slices.Sorted(slices.Values(book.GetSheetList())) {
		rows, err := book.GetRows(name)
		succeeds(t, err)
		text = fmt.Appendf(text, "%s%v", name, rows)
	}
	return text
}

func TestFilesConform(t *testing.T) {
	for name, open := range map[string]func(*testing.T) site{
		"folder": func(t *testing.T) site { dir := t.TempDir(); return diskSite(dir, dir) },
		"S3":     bucketSite,
		"SFTP":   func(t *testing.T) site { f := remotetest.SFTP(t); return diskSite(f.URL, f.Dir) },
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t)
			s.state = t.TempDir()
			for name, check := range map[string]func(*testing.T, site){
				"formats": writesEachFormat, "failure": keepsTheFileAfterAFailure, "reader": neverShowsAPart,
				"split": splitsAndRemoves, "names": keepsValuesInTheFolder, "spilled": splitsPastTheBudget,
				"sheets": sharesAWorkbook, "split sheets": splitsSheets,
			} {
				t.Run(name, func(t *testing.T) { check(t, s) })
			}
		})
	}
}

func writesEachFormat(t *testing.T, s site) {
	rows := []string{"Ad;Name", "120200002733322171;Köln 😀", "007;=1+1"}
	for _, extension := range append(format.Names(), "csv.gz") {
		name := "formats/a b+c%20@#ü." + extension
		succeeds(t, s.send(Settings{To: name}, linesOf(rows...)))
		got, err := s.read(name)
		succeeds(t, err)
		run, want := engine.NewRun(t.Context(), engine.Limits{}), new(bytes.Buffer)
		succeeds(t, format.Write(run, want, extension, linesOf(rows...)))
		if run.Close(); !bytes.Equal(got, want.Bytes()) {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
}

func keepsTheFileAfterAFailure(t *testing.T, s site) {
	broken := linesOf("A", "2").Then(func() error { return errors.New("the last row is wrong") })
	succeeds(t, s.send(Settings{To: "failure/old.csv"}, linesOf("A", "1")))
	for _, settings := range []Settings{{To: "failure/old.csv"}, {To: "failure/new.csv"}, {To: "failure/{A}.csv", SplitBy: "A"}} {
		fails(t, s.send(settings, broken), "the last row is wrong")
	}
	s.holds(t, "failure", map[string]string{"old.csv": "A\n1\n"})
}

func neverShowsAPart(t *testing.T, s site) {
	const rows = 20_000
	send := func(cell string) error {
		return s.send(Settings{To: "reader/a.csv"}, linesOf(append([]string{"A"}, slices.Repeat([]string{cell}, rows)...)...))
	}
	succeeds(t, send("the first version"))
	done := make(chan error, 1)
	go func() { done <- errors.Join(send("the next version."), send("the third version")) }()
	for len(done) == 0 {
		content, err := s.read("reader/a.csv")
		if minio.ToErrorResponse(err).Code == minio.PreconditionFailed {
			continue // the client has noticed the new version between two requests
		}
		if err != nil || len(content) != 2+18*rows || bytes.Count(content, content[2:20]) != rows {
			t.Errorf("a reader got %d bytes and %v", len(content), err)
			break
		}
		time.Sleep(time.Millisecond)
	}
	succeeds(t, <-done)
}

func splitsAndRemoves(t *testing.T, s site) {
	monday, tuesday := Settings{To: "split/{Client}/mon.csv", SplitBy: "Client"}, Settings{To: "split/{Client}/tue.csv", SplitBy: "Client"}
	succeeds(t, s.write("split/mine/mon.csv", []byte("by hand")))
	succeeds(t, s.send(monday, linesOf("Client;N", "a;1", "b;2", "a;3", "c;4")))
	succeeds(t, s.send(tuesday, linesOf("Client;N", "b;5")))
	receipt, err := s.sendWithin(engine.Limits{}, monday, linesOf("Client;N", "a;6", "a;7", "d;8"))
	if succeeds(t, err); *receipt.Split != (SplitReceipt{Written: 2, Removed: 2}) {
		t.Errorf("the receipt is %s", receipt)
	}
	want := map[string]string{
		"mine/mon.csv": "by hand", "a/mon.csv": "Client,N\na,6\na,7\n", "d/mon.csv": "Client,N\nd,8\n", "b/tue.csv": "Client,N\nb,5\n",
	}
	s.holds(t, "split", want)
	for message, rows := range map[string]engine.Rows{
		`"Äx" and "äX"`: linesOf("Client", "z", "äX", "Äx"), `"x/y" and "x_y"`: linesOf("Client", "x_y", "x/y"),
		"over 255 bytes": linesOf("Client", "z", strings.Repeat("ü", 128)), `"Client"`: linesOf("Customer", "z"),
	} {
		fails(t, s.send(monday, rows), message)
	}
	s.holds(t, "split", want)
	succeeds(t, s.send(monday, linesOf("Client;N")))
	s.holds(t, "split", map[string]string{"mine/mon.csv": "by hand", "b/tue.csv": "Client,N\nb,5\n"})
}

func keepsValuesInTheFolder(t *testing.T, s site) {
	lines, want := []string{"V;N"}, map[string]string{}
	for value, name := range map[string]string{
		"..": "__", "../up": "___up", "/root": "_root", `a\b`: "a_b", "": "_", "C:x?": "C_x_", "nul": "_nul", "Acme Inc.": "Acme Inc_",
		"${HOME}": "${HOME}", "{V}": "{V}", "50% #1 & ü": "50% #1 & ü", "x.xlsx.gz": "x.xlsx.gz", "a\tb2": "a_b2",
	} {
		lines, want[name+"/"+name] = append(lines, value+";1"), "V,N\n"+value+",1\n"
	}
	succeeds(t, s.send(Settings{To: "names/{V}/{V}", SplitBy: "V"}, linesOf(lines...)))
	s.holds(t, "names", want)
}

func splitsPastTheBudget(t *testing.T, s site) {
	for _, memory := range []int64{1, 30_000} {
		lines, want := []string{"K;N"}, map[string]string{}
		for n := range 3000 {
			key := fmt.Sprint(n % 2 * (n % 37)) // one value has half of the rows
			if lines = append(lines, fmt.Sprint(key, ";", n)); want[key+".csv"] == "" {
				want[key+".csv"] = "K,N\n"
			}
			want[key+".csv"] += fmt.Sprint(key, ",", n, "\n")
		}
		dir, limits := fmt.Sprint("spilled", memory), engine.Limits{Memory: memory, BatchBytes: 2000, Workers: 3}
		_, err := s.sendWithin(limits, Settings{To: dir + "/{K}.csv", SplitBy: "K"}, linesOf(lines...))
		succeeds(t, err)
		s.holds(t, dir, want)
	}
}

func sharesAWorkbook(t *testing.T, s site) {
	for _, cell := range []string{"first", "second"} {
		var streams sync.WaitGroup
		want := ""
		for _, sheet := range []string{"A & B", "Costs", "Köln", "Z"} {
			want += fmt.Sprintf("%s[[%[1]s] [%s]]", sheet, cell)
			streams.Go(func() {
				if err := s.send(Settings{To: "sheets/book.xlsx", Sheet: sheet}, linesOf(sheet, cell)); err != nil {
					t.Error(err)
				}
			})
		}
		streams.Wait()
		s.holds(t, "sheets", map[string]string{"book.xlsx": want})
	}
	succeeds(t, s.write("sheets/book.xlsx", []byte("locked with a password")))
	fails(t, s.send(Settings{To: "sheets/book.xlsx", Sheet: "Z"}, linesOf("A")), "other sheets would be lost")
}

func splitsSheets(t *testing.T, s site) {
	send := func(sheet string, lines ...string) {
		succeeds(t, s.send(Settings{To: "both/{C}.xlsx", SplitBy: "C", Sheet: sheet}, linesOf(lines...)))
	}
	send("Ads", "C", "a", "b", "c")
	send("Costs", "C", "a", "b")
	send("Ads", "C;N", "a;1")
	s.holds(t, "both", map[string]string{"a.xlsx": "Ads[[C N] [a 1]]Costs[[C] [a]]", "b.xlsx": "Costs[[C] [b]]"})
}

func TestSplitRefusesTooManyValues(t *testing.T) {
	lines, dir := []string{"ID"}, t.TempDir()
	for n := range maxFiles + 1 {
		lines = append(lines, fmt.Sprint(n))
	}
	s := diskSite(dir, dir)
	fails(t, s.send(Settings{To: "out/{ID}.csv", SplitBy: "ID"}, linesOf(lines...)), "over 100000 values")
	s.holds(t, "out", nil)
}

// cutting calls cut before the read that takes it past some bytes.
type cutting struct {
	left int
	cut  func()
}

func (c *cutting) Read(p []byte) (int, error) {
	if c.left -= len(p); c.left < -1<<20 {
		return 0, io.EOF
	} else if c.left < 0 {
		c.cut()
	}
	return rand.Read(p)
}

func TestSFTPUnderFailure(t *testing.T) {
	folder := remotetest.SFTP(t)
	s, file := diskSite(folder.URL, folder.Dir), filepath.Join(folder.Dir, "out", "a.csv")
	succeeds(t, s.send(Settings{To: "out/a.csv"}, linesOf("A", "1")))
	to, err := Settings{To: folder.URL + "/out/a.csv"}.Open("")
	succeeds(t, err)
	run := engine.NewRun(t.Context(), engine.Limits{})
	defer run.Close()
	connect := func() *sftpServer {
		server, err := openSFTP(run, to)
		succeeds(t, err)
		t.Cleanup(server.close)
		return server.(*sftpServer)
	}

	if connect().replace(file, &cutting{200_000, folder.Cut}) == nil {
		t.Fatal("an upload has outlasted its connection")
	}
	if content, _ := s.read("out/a.csv"); string(content) != "A\n1\n" {
		t.Fatalf("the cut has left %.50q", content)
	}
	// The server may still be writing the draft of that upload, so another folder gets an old one.
	file = filepath.Join(folder.Dir, "next", "a.csv")
	succeeds(t, errors.Join(s.write("next/.weft-OLD.tmp", nil), s.write("next/a.csv", nil), os.Chmod(file, 0o600),
		os.Chtimes(filepath.Join(folder.Dir, "next", ".weft-OLD.tmp"), time.Time{}, time.Now().Add(-48*time.Hour))))
	plain := connect()
	plain.canSync, plain.canReplace = false, false
	succeeds(t, plain.replace(file, strings.NewReader("new")))
	s.holds(t, "next", map[string]string{"a.csv": "new"})
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is now %v, %v", info, err)
	}
}

func TestFileErrorsHoldNoSecret(t *testing.T) {
	wantHidden := func(t *testing.T, address, secret, want string) {
		t.Setenv("PLACE", address)
		for _, url := range []string{address, "${PLACE}"} {
			receipt, err := site{url: url}.sendWithin(engine.Limits{}, Settings{To: "a.csv"}, linesOf("A"))
			if fails(t, err, want); strings.Contains(err.Error()+receipt.String(), secret) {
				t.Errorf("%s: %v", receipt, err)
			}
		}
	}
	t.Run("S3", func(t *testing.T) {
		b := remotetest.S3(t)
		t.Setenv("AWS_SECRET_ACCESS_KEY", "not-the-key")
		wantHidden(t, b.URL, "not-the-key", "AWS_SECRET_ACCESS_KEY")
	})
	t.Run("SFTP", func(t *testing.T) {
		url := strings.Replace(remotetest.SFTP(t).URL, "@", ":open-sesame@", 1)
		t.Setenv("WEFT_SSH_KEY", "")
		wantHidden(t, url, "sesame", "refuses the sign-in")
	})
}
