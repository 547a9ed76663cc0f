package fetch

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/destination"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/engine"
)

// ExportData returns what a destination gets of an extract. A table of mode append gets the other extracts too.
// No destination stands for standard output.
func ExportData(ctx context.Context, p *project.Project, x *extracts.Extract, to *destination.Target) (destination.Data, error) {
	data := destination.Data{Rows: x.Table()}
	if to == nil || !to.IsTable() {
		return data, nil
	}
	view, err := p.Library.View(x.KnownAs())
	if err != nil {
		return data, err
	}
	data.Origin = destination.Origin{Place: durable.FollowLinks(p.StoreDir), Stream: x.KnownAs(), Commits: view.Commits()}
	if data.Origin.Store, err = storeID(ctx, p.StoreDir); err != nil {
		return data, err
	}
	if to.Mode == destination.Append {
		err = addAllExtracts(&data, view)
		return data, err
	}
	data.Parts = []destination.Part{{Digest: contentOf(x), Rows: x.Rows}}
	data.RowsOf = func([]destination.Part) engine.Rows { return x.Table() }
	return data, nil
}

// contentOf returns a digest of an extract's cells, and of how they read.
func contentOf(x *extracts.Extract) string {
	columns, _ := json.Marshal(x.Columns)
	return durable.DigestOf(append(columns, x.Data.XXH128...)).XXH128
}

// addAllExtracts makes each completed extract a part, with a last column for its number.
func addAllExtracts(data *destination.Data, view *extracts.View) error {
	entries, err := view.Entries()
	if err != nil {
		return err
	}
	number := engine.Field{Name: destination.ExtractColumn, Type: engine.NumberType}
	header, rows := engine.Header{}, map[string]engine.Rows{}
	for _, e := range slices.Backward(entries) {
		if e.Status != extracts.Completed {
			continue
		}
		x, err := view.Extract(e.Number, 0)
		if err != nil {
			return err
		}
		own, name := x.Table(), strconv.Itoa(e.Number)
		if _, err := own.Header.Find(number.Name); err == nil {
			return fmt.Errorf("%s has a column %s, which mode append adds; rename it", x.Name, number.Name)
		}
		header, _ = engine.MergeHeader(header, own.Header)
		rows[name] = own.Map(own.Header.With(number), func(b *engine.Batch) error {
			b.Add(b.ConstantColumn(name))
			return nil
		})
		data.Parts = append(data.Parts, destination.Part{Name: name, Digest: contentOf(x), Rows: x.Rows})
	}
	pruned, err := view.Pruned()
	if err != nil {
		return err
	}
	for _, number := range pruned {
		data.Pruned = append(data.Pruned, strconv.Itoa(number))
	}
	data.Layout = destination.Layout{Split: destination.ByExtract, Columns: []string{number.Name}}
	data.RowsOf = func(parts []destination.Part) engine.Rows {
		chosen := []engine.Rows{engine.Empty(header.With(number))}
		for _, part := range parts {
			chosen = append(chosen, rows[part.Name])
		}
		return engine.Stack(chosen...)
	}
	data.Rows = data.RowsOf(data.Parts)
	return nil
}

// storeID returns the random name by which tables know a store, and makes one up if there is none.
func storeID(ctx context.Context, dir string) (string, error) {
	path := filepath.Join(dir, ".id")
	text, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return strings.TrimSpace(string(text)), err
	}
	unlock, err := durable.OnDisk(dir).Lock(ctx, ".")
	if err != nil {
		return "", err
	}
	defer unlock()
	if text, err := os.ReadFile(path); err == nil { // another process was first
		return strings.TrimSpace(string(text)), nil
	}
	id := rand.Text()
	return id, durable.WriteFile(path, func(w io.Writer) error {
		_, err := fmt.Fprintln(w, id)
		return err
	})
}
