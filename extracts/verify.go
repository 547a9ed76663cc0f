package extracts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/history"
)

// Verification is the outcome of checking a store.
type Verification struct {
	Extracts  int   `json:"extracts"`
	Revisions int   `json:"revisions"`
	Bytes     int64 `json:"bytes"`
	// Problems is empty if all is well.
	Problems []string `json:"problems"`
}

// verifier is one check of a store.
type verifier struct {
	Verification
	library *Library
	views   map[string]*View
	// lost has, for each input that was looked for, why it cannot be read, or nil.
	lost map[Used]error
	// checked has, by stream, the files among its parts that have been looked at.
	checked map[string]map[string]bool
	arena   engine.Arena
}

// Verify checks every file of every revision in the library's own store against its checksum, and that the revisions it
// was built from are still there, in mounts too. It takes no lock, and passes over what is deleted while it runs.
func (l *Library) Verify(ctx context.Context) (*Verification, error) {
	streams, err := l.Store.Streams()
	if err != nil {
		return nil, err
	}
	result := &verifier{
		Verification: Verification{Problems: []string{}}, library: l, checked: map[string]map[string]bool{},
	}
	for _, stream := range streams {
		result.note(result.verifyStream(ctx, stream))
	}
	return &result.Verification, context.Cause(ctx)
}

func (v *Verification) note(problems ...error) {
	for _, err := range problems {
		if err != nil && !errors.Is(err, ErrDeleted) && !errors.Is(err, ErrFreed) {
			v.Problems = append(v.Problems, err.Error())
		}
	}
}

func (v *verifier) verifyStream(ctx context.Context, stream string) error {
	folders, err := v.library.Store.fs.Folders(stream)
	if err != nil {
		return err
	}
	view, err := v.library.Store.View(stream)
	if err != nil {
		return err
	}
	// Views that are taken after this one hold all that its extracts were built from.
	v.views, v.lost = map[string]*View{}, map[Used]error{}
	revisions, deleted := map[int]int{}, map[int]bool{}
	err = view.walk(func(r *record) { revisions[r.Number], deleted[r.Number] = r.Revision, r.Deleted }, nil)
	if err != nil {
		return err
	}
	v.note(view.checkLength())
	for _, name := range folders {
		if number, revision, ok := parseFolder(name); ok && revision > revisions[number] && !deleted[number] {
			v.note(view.checkNoFolder(number, revision))
		}
	}
	for number := 1; number < view.NextNumber() && ctx.Err() == nil; number++ {
		if revisions[number] == 0 {
			v.note(view.damaged(fmt.Sprintf("has lost the lines about %s", Name(stream, number))))
		} else if !deleted[number] {
			v.Extracts++
			for revision := 1; revision <= revisions[number]; revision++ {
				v.Revisions++
				v.note(v.verifyRevision(view, number, revision))
			}
		}
	}
	return nil
}

func (v *verifier) verifyRevision(view *View, number, revision int) error {
	x, err := view.Extract(number, revision)
	if err != nil {
		return err
	}
	freed, err := view.freed()
	if err != nil {
		return err
	}
	if path.Dir(x.receivedPath()) == x.path("") && !freed.has(number, revision) {
		v.Bytes += x.Received.Bytes
		v.note(x.checkReceived())
	}
	if x.Status != Completed {
		return nil
	}
	size, problems := v.checkRows(x, freed)
	v.Bytes += size
	v.note(problems...)
	for _, input := range x.Inputs {
		for _, used := range input.Extracts {
			key := Used{Stream: input.Stream, Number: used.Number, Revision: used.Revision, Date: used.Date.UTC()}
			if _, looked := v.lost[key]; !looked {
				v.lost[key] = v.checkInput(key)
			}
			if v.lost[key] != nil {
				return cmp.Or(x.store.checkPresent([]Ref{{x.stream, number}}),
					fmt.Errorf("%s was built from %s, which is lost: %s", x.Name, used.Name, v.lost[key].Error()))
			}
		}
		if input.Span != nil && !v.views[input.Stream].mayHave(input.Span) {
			return cmp.Or(x.store.checkPresent([]Ref{{x.stream, number}}),
				fmt.Errorf("%s was built from %d extracts of %q, of which some are lost", x.Name, input.Span.Count, input.Stream))
		}
	}
	return nil
}

// checkInput returns why a revision that went into another cannot be read. Files of the own store are checked in their turn.
func (v *verifier) checkInput(used Used) (err error) {
	mounted := strings.Contains(used.Stream, mountSeparator)
	open := v.library.Store.View
	if mounted {
		open = v.library.View
	}
	if v.views[used.Stream] == nil {
		if v.views[used.Stream], err = open(used.Stream); err != nil {
			return err
		}
	}
	r, err := v.views[used.Stream].mustFind(used.Number, used.Revision)
	if err != nil || !mounted {
		return err
	}
	if !r.Date.Equal(used.Date) {
		return errors.New("the mount has another extract under that number")
	}
	x, err := v.views[used.Stream].open(r)
	if err != nil {
		return err
	}
	freed, err := x.readFreed()
	if err != nil {
		return err
	}
	_, problems := v.checkRows(x, freed)
	return cmp.Or(problems...)
}

// checkRows checks the files that hold a revision's rows, but for parts that have been checked, and returns their size.
func (v *verifier) checkRows(x *Extract, freed freedExtracts) (size int64, problems []error) {
	if x.Layout == nil && !freed.has(x.Number, x.Revision) {
		size = x.Data.Bytes + x.Index.Bytes
		problems = append(problems, x.checkFile(x.path(dataFile), x.Data), x.checkFile(x.path(indexFile), x.Index))
	}
	if v.checked[x.knownAs] == nil {
		v.checked[x.knownAs] = map[string]bool{}
	}
	checked, files := v.checked[x.knownAs], &partFiles{streamDir: x.streamDir}
	parts, err := x.neededParts(freed, checked)
	for _, part := range parts {
		if part.Digest == "" || checked[partFile(part.Digest)] {
			continue
		}
		checked[partFile(part.Digest)], size = true, size+int64(part.Bytes)
		v.arena.Reset()
		_, _, err := files.Read(&v.arena, &history.Piece{Part: part, Extract: x.Number})
		problems = append(problems, err)
	}
	return size, append(problems, err)
}
