package fetch_test

import (
	"archive/zip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/remote/remotetest"
	"github.com/weft/weft/cmd/weft/internal/source"
)

// inbox is a place where files arrive.
type inbox struct {
	address string
	put     func(name, content string)
}

// putOnDisk gives all files one time, as a copy that keeps times would.
func putOnDisk(dir string) func(name, content string) {
	earlier := time.Now().Add(-time.Hour)
	return func(name, content string) {
		path := filepath.Join(dir, name)
		must(0, os.MkdirAll(filepath.Dir(path), 0o700))
		must(0, os.WriteFile(path, []byte(content), 0o600))
		must(0, os.Chtimes(path, earlier, earlier))
	}
}

// TestEveryPlaceFollowsTheRulesOfAFolder is the conformance suite of the sources that have a pattern.
func TestEveryPlaceFollowsTheRulesOfAFolder(t *testing.T) {
	for name, open := range map[string]func(*testing.T) inbox{
		"disk": func(t *testing.T) inbox {
			dir := t.TempDir()
			return inbox{dir, putOnDisk(dir)}
		},
		"S3": func(t *testing.T) inbox {
			bucket := remotetest.S3(t)
			return inbox{bucket.URL, func(name, content string) {
				must(bucket.Client.PutObject(t.Context(), bucket.Name, name, strings.NewReader(content), int64(len(content)), minio.PutObjectOptions{}))
			}}
		},
		"SFTP": func(t *testing.T) inbox {
			folder := remotetest.SFTP(t)
			return inbox{strings.Replace(folder.URL, "@", ":s3cret@", 1), putOnDisk(folder.Dir)}
		},
	} {
		t.Run(name, func(t *testing.T) {
			in := open(t)
			t.Setenv("INBOX", in.address)
			for name, test := range map[string]func(testProject, func(name, content string)){
				"new": takesEachNewFileOnce, "failing": stopsAtAFailingFile, "changing": leavesAChangingFile, "large": takesALargeArchive,
			} {
				t.Run(name, func(t *testing.T) {
					p := newProject(t, fmt.Sprintf("[streams.ads]\nsource = '${INBOX}/%s/*/a?*'\nsettle = '0s'", name))
					want(t, must(p.fetch(ads, "")), "")
					test(p, func(file, content string) { in.put(name+"/"+file, content) })
					p.wantSound()
					wantNoSecret(p, "")
				})
			}
		})
	}
}

func takesEachNewFileOnce(p testProject, put func(name, content string)) {
	for _, name := range []string{"2/a1.csv", "1/a ü+%20#?.csv", "1/a1.csv.part", "1/b1.csv", "a1.csv", "1/a1/a1.csv"} {
		put(name, "N\n"+name[:1]+"\n")
	}
	want(p.t, must(p.fetch(fetch.Request{Stream: "ads", ArrivedBy: time.Now().Add(-2 * time.Hour)}, "")), "")
	want(p.t, must(p.fetch(ads, "")), "ads@1 completed, ads@2 completed")
	want(p.t, must(p.Extract("ads@1")).Received.Name, "a ü+%20#?.csv")
	want(p.t, must(p.fetch(ads, "")), "")
	put("2/a1.csv", "N\n2\n")
	want(p.t, must(p.fetch(ads, "")), "")
	put("2/a1.csv", "N\n3\n") // of the same size
	want(p.t, must(p.fetch(ads, "")), "ads@3 completed")
	want(p.t, must(p.data("ads")), "N\n3\n")
}

func stopsAtAFailingFile(p testProject, put func(name, content string)) {
	put("1/a1.csv", "")
	put("1/a2.csv", "N\n2\n")
	for _, made := range []string{"ads@1 failed", "ads@1 unchanged"} {
		got, err := p.fetch(ads, "")
		want(p.t, got, made)
		wantError(p.t, err, "empty")
	}
	put("1/a1.csv", "N\n1\n")
	want(p.t, must(p.fetch(ads, "")), "ads@2 completed, ads@3 completed")
}

func leavesAChangingFile(p testProject, put func(name, content string)) {
	put("1/a1.csv", "N\n1\n")
	listed := must(source.Pull{Dir: p.Dir, Stream: p.Streams["ads"]}.Deliveries(p.t.Context()))
	put("1/a1.csv", "N\n1\n2\n")
	err := readAll(p, listed[0])
	wantError(p.t, err, "still being written")
}

func readAll(p testProject, d source.Delivery) error {
	file, err := d.Open(p.t.Context())
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(io.Discard, file)
	return err
}

func takesALargeArchive(p testProject, put func(name, content string)) {
	var text, packed strings.Builder
	for row := range 500_000 {
		fmt.Fprintf(&text, "row %d\n", row)
	}
	w := zip.NewWriter(&packed)
	fmt.Fprint(must(w.CreateHeader(&zip.FileHeader{Name: "ads.csv"})), text.String())
	must(0, w.Close())
	put("1/a1.zip", packed.String())
	must(p.fetch(ads, ""))
	if must(p.data("ads")) != text.String() {
		p.t.Error("the rows differ")
	}
}

func TestAServerThatFailsIsNoDayWithoutFiles(t *testing.T) {
	fails := func(t *testing.T, pattern, cause string) {
		p := newProject(t, fmt.Sprintf("streams.ads.source = %q", pattern))
		_, err := p.fetch(ads, "")
		wantError(t, err, cause)
		wantSourceFailure(p, err)
	}
	t.Run("S3", func(t *testing.T) {
		bucket := remotetest.S3(t)
		fails(t, "s3://missing/*.csv", "does not exist")
		t.Setenv("AWS_SECRET_ACCESS_KEY", secret)
		fails(t, bucket.URL+"/*.csv", "Check AWS_ACCESS_KEY_ID")
	})
	t.Run("SFTP", func(t *testing.T) {
		folder := remotetest.SFTP(t)
		putOnDisk(folder.Dir)("a.csv", "N\n1\n")
		p := newProject(t, fmt.Sprintf("streams.ads = { source = '%s/*.csv', settle = '0s' }", folder.URL))
		listed := must(source.Pull{Stream: p.Streams["ads"]}.Deliveries(t.Context()))
		folder.Cut()
		err := readAll(p, listed[0])
		if !fetch.IsTransient(err) {
			t.Errorf("a cut connection gives %v", err)
		}
		t.Setenv("WEFT_SSH_KEY", "")
		fails(t, strings.Replace(folder.URL, "@", ":s3cret@", 1)+"/*.csv", "refuses the sign-in")
	})
}
