package history

import (
	"maps"
	"math/big"
	"slices"
	"strings"
	"sync"

	"github.com/weft/weft/internal/engine"
)

// roundKeys bounds how many keys are held at once. More are taken in several rounds.
const roundKeys = 1 << 20

// replaceKeys marks the rows whose keys come again in a later layer, among the pieces from firstNew on.
func (t *Table) replaceKeys(run *engine.Run, firstNew int) error {
	var round []*Piece
	rows := 0
	for i := firstNew; i < len(t.Pieces); i++ {
		if p := &t.Pieces[i]; t.mayReplace(p) {
			round, rows = append(round, p), rows+p.Rows
		}
		if rows >= roundKeys || i == len(t.Pieces)-1 && rows > 0 {
			if err := t.replaceRound(run, round); err != nil {
				return err
			}
			round, rows = nil, 0
		}
	}
	t.Pieces = slices.DeleteFunc(t.Pieces, func(p Piece) bool { return p.Rows == 0 })
	return nil
}

// mayReplace reports whether a piece's range of keys overlaps that of an older one.
func (t *Table) mayReplace(p *Piece) bool {
	for i := 0; t.Pieces[i].Layer < p.Layer; i++ {
		if older := &t.Pieces[i]; compareKeys(older.Least, p.Greatest) <= 0 && compareKeys(p.Least, older.Greatest) <= 0 {
			return true
		}
	}
	return false
}

func (t *Table) replaceRound(run *engine.Run, round []*Piece) error {
	var mu sync.Mutex
	newest := make(map[string]int, round[0].Rows*len(round)) // the last layer that has each key
	err := t.eachKeys(run, round, func(p *Piece, keys []string) {
		all := strings.Clone(strings.Join(keys, ""))
		mu.Lock()
		defer mu.Unlock()
		for _, key := range keys {
			key, all = all[:len(key)], all[len(key):]
			newest[key] = max(newest[key], p.Layer)
		}
	})
	if err != nil {
		return err
	}
	sorted := slices.SortedFunc(maps.Keys(newest), compareKeys)
	var reached []*Piece
	for i := 0; t.Pieces[i].Layer < round[len(round)-1].Layer; i++ {
		p := &t.Pieces[i]
		if at, _ := slices.BinarySearchFunc(sorted, p.Least, compareKeys); p.Rows > 0 && at < len(sorted) && compareKeys(sorted[at], p.Greatest) <= 0 {
			reached = append(reached, p)
		}
	}
	return t.eachKeys(run, reached, func(p *Piece, keys []string) {
		for row, key := range keys {
			if newest[key] > p.Layer {
				p.replace(row)
			}
		}
	})
}

func (p *Piece) replace(row int) {
	if p.Replaced == nil {
		p.Replaced = new(big.Int)
	}
	if p.Replaced.Bit(row) == 0 {
		p.Replaced.SetBit(p.Replaced, row, 1)
		p.Rows--
	}
}

// eachKeys visits the keys of all the rows of some pieces' parts, on every core.
func (t *Table) eachKeys(run *engine.Run, pieces []*Piece, visit func(p *Piece, keys []string)) error {
	return run.Parallel(len(pieces), func(a *engine.Arena, i int) error {
		b, err := t.load(a, pieces[i])
		if err != nil {
			return err
		}
		keys, err := t.Rule.keysOf(b, t.Headers[pieces[i].Header])
		if err == nil {
			visit(pieces[i], keys.Forms)
		}
		return err
	})
}
