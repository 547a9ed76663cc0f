package format_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

func newRun(t testing.TB, limits engine.Limits) *engine.Run {
	run := engine.NewRun(context.Background(), limits)
	t.Cleanup(run.Close)
	return run
}

func openText(t *testing.T, content string) (path string, file *format.File) {
	path = filepath.Join(t.TempDir(), "in.csv")
	must(t, os.WriteFile(path, []byte(content), 0o600))
	file, err := format.Open(path, format.Settings{})
	must(t, err)
	t.Cleanup(func() { _ = file.Close() })
	return path, file
}

func wantFolder(t *testing.T, path, content string) {
	t.Helper()
	got, err := os.ReadFile(path)
	must(t, err)
	if entries, _ := os.ReadDir(filepath.Dir(path)); string(got) != content || len(entries) != 1 {
		t.Fatalf("the file holds %q, and its folder %v", got, entries)
	}
}

func TestWritingOverTheInput(t *testing.T) {
	path, file := openText(t, "a;b\n1;2\n")
	must(t, new(format.Writer).WriteFile(newRun(t, engine.Limits{}), path, "", file.Stream()))
	wantFolder(t, path, "a,b\n1,2\n")
	if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Fatalf("the file's mode became %v", info.Mode())
	}
}

func TestAFailedWriteChangesNothing(t *testing.T) {
	const ragged = abc + "7,8\n"
	for _, name := range format.Names() {
		path, file := openText(t, ragged)
		if err := new(format.Writer).WriteFile(newRun(t, engine.Limits{BatchBytes: 4}), path, name, file.Stream()); err == nil {
			t.Fatalf("%s: there is no error", name)
		}
		wantFolder(t, path, ragged)
	}
}

type fullDisk struct{}

var errFull = errors.New("the disk is full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestWriteErrorsComeBack(t *testing.T) {
	for _, name := range format.Names() {
		if err := format.Write(newRun(t, engine.Limits{}), fullDisk{}, name, typedRows()); !errors.Is(err, errFull) {
			t.Errorf("%s: the error is %v", name, err)
		}
	}
}

func TestRowsAreWrittenInOrderWhenBatchesVanish(t *testing.T) {
	rows, want := [][]string{{"n"}}, "n\n"
	kept := func(n int) bool { return n%500 < 40 || n%7 == 0 }
	for n := range 3000 {
		if rows = append(rows, []string{strconv.Itoa(n)}); kept(n) {
			want += fmt.Sprintln(n)
		}
	}
	half := streamOf(rows).Map(engine.NewHeader("n"), func(b *engine.Batch) error {
		n, _ := strconv.Atoi(b.Texts(0)[0])
		b.Filter([]bool{kept(n)}, true)
		return nil
	})
	if got := write(t, "csv", engine.Concat(half.Header, half, half), engine.Limits{BatchBytes: 1, Workers: 5}); got != want+want[2:] {
		t.Fatal("the rows are out of order")
	}
}

func TestAFileThatChangesIsAnError(t *testing.T) {
	path, file := openText(t, abc)
	must(t, os.WriteFile(path, []byte(abc+"7,8,9\n"), 0o600))
	if _, err := engine.Collect(newRun(t, engine.Limits{}), file.Stream()); err == nil || !strings.Contains(err.Error(), "changed") {
		t.Fatalf("the error is %v", err)
	}
}

func TestAPipeNeedsDiskOnlyToLookAhead(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	clean := header + strings.Repeat("on,"+strings.Repeat("x", 500)+",1,1\n", 10_000)
	if got := readWith("-", pipe{strings.NewReader(clean)}, format.Settings{}, engine.Limits{}); got.err != nil || len(got.lines) != 10_000 {
		t.Fatalf("got %d rows and the error %v", len(got.lines), got.err)
	}
	got := readWith("-", pipe{strings.NewReader(clean + "Total,,1,1\n")}, format.Settings{}, engine.Limits{})
	if runtime.GOOS != "windows" && (got.err == nil || !strings.Contains(got.err.Error(), "TMPDIR")) {
		t.Fatalf("the error is %v", got.err)
	}
}

// endless is a file that starts with some text, and then repeats a byte without end.
type endless struct {
	start string
	fill  byte
}

func (e endless) Seek(_ int64, whence int) (int64, error) { return int64(whence/io.SeekEnd) << 40, nil }
func (e endless) Read([]byte) (int, error)                { return 0, errors.ErrUnsupported }

func (e endless) ReadAt(into []byte, offset int64) (int, error) {
	rest := into[copy(into, e.start[min(offset, int64(len(e.start))):]):]
	for i := range rest {
		rest[i] = e.fill
	}
	return len(into), nil
}

func TestLimitsAreRefusedInLittleMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("it reads several hundred megabytes")
	}
	rows := strings.Repeat("1,2,3\n", 10)
	for name, c := range map[string]struct {
		file string
		in   endless
		want string
	}{
		"long header": {"in.csv", endless{"a,b,c", 'x'}, "in.csv:1: no row ends within 64 MiB"},
		"open quote":  {"in.csv", endless{"a,b,c\n" + rows + "\"", '\n'}, "in.csv:12: no row ends within 64 MiB"},
		"wide header": {"in.csv", endless{"a", ','}, "over 100000 cells"},
		"blank lines": {"in.csv", endless{"a,b,c\n" + rows, '\n'}, "blank lines follow"},
		"long object": {"in.json", endless{`[{"a":"`, 'x'}, "no object ends within 64 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			got := readWith(c.file, c.in, format.Settings{}, engine.Limits{})
			runtime.ReadMemStats(&after)
			if got.err == nil || !strings.Contains(got.err.Error(), c.want) {
				t.Fatalf("the error is %v", got.err)
			}
			if used := (after.TotalAlloc - before.TotalAlloc) >> 20; used > 700 {
				t.Fatalf("it allocated %d MiB in all", used)
			}
		})
	}
}

func TestAWorkbookThatUnpacksTooFarIsRefused(t *testing.T) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "xl/worksheets/sheet1.xml", UncompressedSize64: 3 << 30})
	must(t, errors.Join(err, archive.Close()))
	example{in: out.String(), err: "unpacks to over 256 MiB"}.check(t, "in.xlsx")
}

func TestALongFirstRowDoesNotHideTheSeparator(t *testing.T) {
	cell := strings.Repeat("x", 5<<20)
	got := readWith("in.csv", strings.NewReader("a,b\n\""+cell+"\",1\n"), format.Settings{}, engine.Limits{})
	if got.err != nil || len(got.rows) != 2 || len(got.rows[1]) != 2 || got.rows[1][0] != cell {
		t.Fatalf("got %d rows and the error %v", len(got.rows), got.err)
	}
}
