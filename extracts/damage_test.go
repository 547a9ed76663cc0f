package extracts_test

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"testing"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/handle"
)

func overwrite(path string, data []byte) { must(0, os.WriteFile(path, data, 0o600)) }

func readLatest(store *extracts.Store) error {
	chosen, err := snapshot(store, noon, "ads").Choose("ads", extracts.Choice{})
	if err == nil {
		_, err = read(handle.Rows(chosen[0].Rows))
	}
	return err
}

func TestEveryChangedByteIsNoticed(t *testing.T) {
	dir := t.TempDir()
	store := unsynced(dir)
	must(commit{stream: "ads"}.to(store))
	for name, isRead := range map[string]bool{
		"journal": true, "000001.1/manifest.json": true, "000001.1/data.csv": true, "000001.1/blocks.bin": true,
		"000001.1/received.csv": false,
	} {
		path := filepath.Join(dir, "ads", name)
		good := must(os.ReadFile(path))
		versions := [][]byte{good[:len(good)-2]}
		if name != "journal" { // where an unfinished line is what a kill leaves
			versions = append(versions, append(bytes.Clone(good), "4,four\n"...))
		}
		for i := range good {
			versions = append(versions, bytes.Clone(good))
			versions[len(versions)-1][i] ^= 1
		}
		for _, bad := range versions {
			overwrite(path, bad)
			if len(verify(store).Problems) == 0 {
				t.Fatalf("verify passed with %s as %q", name, bad)
			}
			if isRead && readLatest(store) == nil {
				t.Fatalf("the rows were read with %s as %q", name, bad)
			}
		}
		overwrite(path, good)
	}
	wantSound(t, store)
}

func TestOpeningAnExtractKeepsTheTagsOfTheJournal(t *testing.T) {
	store := unsynced(t.TempDir())
	must(commit{stream: "ads", Entry: extracts.Entry{Tags: []string{"old"}}}.to(store))
	must(store.Tag(t.Context(), extracts.Ref{Stream: "ads", Number: 1}, []string{"new"}, []string{"old"}))
	if got := must(open(store, "ads", 1)).Tags.String(); got != "new" {
		t.Errorf("got the tags %s", got)
	}
}

func TestAPartialReadChecksItsOwnBlocks(t *testing.T) {
	dir := t.TempDir()
	store := unsynced(dir)
	rows := engine.FromRows("rows", engine.NewHeader("Key"), [][]string{{"a"}, {"b"}, {"c"}})
	must(commit{stream: "ads", rows: rows, limits: engine.Limits{BatchBytes: 1}}.to(store))
	overwrite(filepath.Join(dir, "ads/000001.1/data.csv"), []byte("Key\na\nX\nc\n"))
	blocks := must(open(store, "ads", 1)).Table().Blocks
	if got := must(read(blocks.Only([]int{0, 2}))); got != "Key\na\nc\n" {
		t.Errorf("got %q", got)
	}
	_, err := read(blocks.Only([]int{1}))
	wantError(t, err, "ads@1 is damaged", "data.csv", "lines 3 to 3")
}

func TestAMissingFileIsToldFromADeletedExtract(t *testing.T) {
	dir := t.TempDir()
	store := unsynced(dir)
	must(commit{stream: "ads"}.to(store))
	x := must(open(store, "ads", 1))
	must(0, os.Remove(filepath.Join(dir, "ads/000001.1/data.csv")))
	_, err := read(x.Table())
	wantError(t, err, "is missing")
	must(0, store.Delete(t.Context(), extracts.Ref{Stream: "ads", Number: 1}))
	if _, err := read(x.Table()); !errors.Is(err, extracts.ErrDeleted) {
		t.Errorf("got %v", err)
	}
}

func TestALostJournalCostsNoData(t *testing.T) {
	dir := t.TempDir()
	store := unsynced(dir)
	must(commit{stream: "ads"}.to(store))
	must(0, os.Remove(filepath.Join(dir, "ads/journal")))
	for range 2 {
		_, err := commit{stream: "ads"}.to(store)
		wantError(t, err, "has lost the line about the folder 000001.1")
	}
	must(store.Prune(t.Context(), extracts.Retention{}))
	if got := must(os.ReadFile(filepath.Join(dir, "ads/000001.1/data.csv"))); string(got) != sample {
		t.Errorf("got %q", got)
	}
}

func TestAJournalThatHasLostItsEndGivesNoOlderExtract(t *testing.T) {
	dir := t.TempDir()
	store, journal := unsynced(dir), filepath.Join(dir, "ads/journal")
	must(commit{stream: "ads"}.to(store))
	first := must(os.ReadFile(journal))
	must(commit{stream: "ads"}.to(store))
	both := must(os.ReadFile(journal))
	for _, rest := range [][]byte{nil, first, both[:len(both)-2]} {
		overwrite(journal, rest)
		wantError(t, readLatest(store), "stream ads is damaged", "has lost the line")
	}
}

func TestAJournalThatHasLostAnyKindOfLineGivesNoOlderState(t *testing.T) {
	first := extracts.Ref{Stream: "ads", Number: 1}
	tag := func(s *extracts.Store) error { _, err := s.Tag(t.Context(), first, []string{"bad"}, nil); return err }
	revise := func(s *extracts.Store) error {
		_, err := commit{stream: "ads", Entry: extracts.Entry{Number: 1}}.to(s)
		return err
	}
	for name, change := range map[string]func(*extracts.Store) error{
		"tag": tag, "revision": revise,
		"export": func(s *extracts.Store) error { return s.SetExportDue(t.Context(), first, false) },
		"delete": func(s *extracts.Store) error { return s.Delete(t.Context(), first) },
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			store, journal := unsynced(dir), filepath.Join(dir, "ads/journal")
			must(commit{stream: "ads"}.to(store))
			must(commit{stream: "other"}.to(store))
			before := must(os.ReadFile(journal))
			must(0, change(store))
			after := must(os.ReadFile(journal))
			for _, rest := range [][]byte{before, after[:len(after)-2]} {
				overwrite(journal, rest)
				_, fetching := commit{stream: "ads"}.to(store)
				deleting := store.Delete(t.Context(), extracts.Ref{Stream: "other", Number: 1})
				for _, err := range []error{fetching, tag(store), deleting, readLatest(store)} {
					wantError(t, err, "stream ads is damaged", "has lost the lines after byte")
				}
				if len(verify(store).Problems) == 0 {
					t.Error("verify passed")
				}
			}
			overwrite(journal, after)
			wantSound(t, store)
		})
	}
}

func TestALostRevisionIsNoticedWithoutTheNoteOfTheLength(t *testing.T) {
	dir := t.TempDir()
	store, journal := unsynced(dir), filepath.Join(dir, "ads/journal")
	must(commit{stream: "ads"}.to(store))
	before := must(os.ReadFile(journal))
	must(commit{stream: "ads", Entry: extracts.Entry{Number: 1}}.to(store))
	overwrite(journal, before)
	must(0, os.Remove(journal+".end"))
	wantError(t, readLatest(store), "has lost the line about the folder 000001.2")
}

func TestATornOrOldNoteOfTheLengthRaisesNoAlarm(t *testing.T) {
	dir := t.TempDir()
	store, note := unsynced(dir), filepath.Join(dir, "ads/journal.end")
	must(commit{stream: "ads"}.to(store))
	old := must(os.ReadFile(note))
	must(commit{stream: "ads"}.to(store))
	for _, left := range [][]byte{old, nil, old[:10], make([]byte, 20), []byte("00000000 99999\n")} {
		overwrite(note, left)
		must(0, readLatest(store))
		wantSound(t, store)
	}
}

func TestANewerFormatIsRefusedByName(t *testing.T) {
	dir := t.TempDir()
	store := unsynced(dir)
	must(commit{stream: "ads"}.to(store))
	manifest := filepath.Join(dir, "ads/000001.1/manifest.json")
	overwrite(manifest, bytes.Replace(must(os.ReadFile(manifest)), []byte(`"format_version": 2`), []byte(`"format_version": 7`), 1))
	wantError(t, readLatest(store), "ads@1 has store format version 7", "upgrade weft")

	line := []byte(`{"format_version":8,"number":"of a new kind"}`)
	overwrite(filepath.Join(dir, "ads/journal"), fmt.Appendf(nil, "%08x %s\n", crc32.Checksum(line, crc32.MakeTable(crc32.Castagnoli)), line))
	_, err := commit{stream: "ads"}.to(store)
	wantError(t, err, "stream ads has store format version 8")
}

func TestNoNameLeavesItsFolder(t *testing.T) {
	outer := t.TempDir()
	store := must(extracts.Open(filepath.Join(outer, "store")))
	for _, name := range []string{"", ".", "..", "../x", "a/b", "a/../../x", `a\b`, "/x", ".lock", "a@1", "a\x00", "a.", "-a"} {
		_, err := commit{stream: name}.to(store)
		wantError(t, err, "cannot be a name")
		_, err = store.View(name)
		wantError(t, err, "cannot be a name")
	}
	if made := must(os.ReadDir(outer)); len(made) > 0 {
		t.Errorf("made %v", made)
	}
	for name, want := range map[string]string{"a.csv.gz": ".csv.gz", "a.b.xlsx": ".xlsx", `a.\..\x`: "", "..": "", "a": ""} {
		if got := extracts.Extensions(name); got != want {
			t.Errorf("%s ends in %q, want %q", name, got, want)
		}
	}
}
