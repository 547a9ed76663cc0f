package extracts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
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
}

// Verify checks every file of every revision in the library's own store against its checksum, and that the revisions it
// was built from are still there, in mounts too. It takes no lock, and passes over what is deleted while it runs.
func (l *Library) Verify(ctx context.Context) (*Verification, error) {
	streams, err := l.Store.Streams()
	if err != nil {
		return nil, err
	}
	result := &verifier{Verification{Problems: []string{}}, l, nil, map[Used]error{}}
	for _, stream := range streams {
		result.note(l.Store.verifyStream(ctx, stream, result))
	}
	return &result.Verification, context.Cause(ctx)
}

func (v *Verification) note(err error) {
	if err != nil && !errors.Is(err, ErrDeleted) {
		v.Problems = append(v.Problems, err.Error())
	}
}

func (s *Store) verifyStream(ctx context.Context, stream string, result *verifier) error {
	folders, err := s.fs.Folders(stream)
	if err != nil {
		return err
	}
	view, err := s.View(stream)
	if err != nil {
		return err
	}
	result.views = map[string]*View{} // taken after this view, they hold all that its extracts were built from
	revisions, deleted := map[int]int{}, map[int]bool{}
	err = view.walk(func(r *record) { revisions[r.Number], deleted[r.Number] = r.Revision, r.Deleted }, nil)
	if err != nil {
		return err
	}
	result.note(view.journal.checkLength())
	for _, name := range folders {
		if number, revision, ok := parseFolder(name); ok && revision > revisions[number] && !deleted[number] {
			result.note(view.journal.checkNoFolder(number, revision))
		}
	}
	for number := 1; number < view.NextNumber() && ctx.Err() == nil; number++ {
		if revisions[number] == 0 {
			result.note(view.journal.damaged(fmt.Sprintf("has lost the lines about %s", Name(stream, number))))
		} else if !deleted[number] {
			result.Extracts++
			for revision := 1; revision <= revisions[number]; revision++ {
				result.Revisions++
				result.note(result.verifyRevision(view, number, revision))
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
	if kept := path.Join(x.stream, x.Received.Kept); path.Dir(kept) == x.path("") {
		v.Bytes += x.Received.Bytes
		v.note(x.checkFile(kept, x.Received.Digest))
	}
	if x.Status != Completed {
		return nil
	}
	v.Bytes += x.Data.Bytes + x.Index.Bytes
	if x.Layout == nil {
		v.note(x.checkFile(x.path(dataFile), x.Data))
		v.note(x.checkFile(x.path(indexFile), x.Index))
	}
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
	return cmp.Or(x.checkFile(x.path(dataFile), x.Data), x.checkFile(x.path(indexFile), x.Index))
}

func (x *Extract) checkFile(name string, want Digest) error {
	file, err := x.openChecked(name, want)
	if err != nil {
		return err
	}
	return file.Close()
}
