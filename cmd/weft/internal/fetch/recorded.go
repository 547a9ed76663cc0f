package fetch

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts"
)

// checkAsRecorded takes the error of a rerun as recorded, and returns one unless that gave the same bytes.
func (b *build) checkAsRecorded(failure error) error {
	old := b.recorded
	if old == nil || failure == nil && b.Data == old.Data {
		return failure
	}
	if failure == nil {
		failure = fmt.Errorf("%s did not come out as recorded (checksum %s instead of %s), so nothing was stored",
			old.Name, b.Data.XXH128, old.Data.XXH128)
	} else if old.FormatVersion > 1 || b.op.ctx.Err() != nil || IsTransient(failure) || errs.Has[*extracts.DamageError](failure) ||
		errors.Is(failure, extracts.ErrFreed) || errors.Is(failure, extracts.ErrNotFound) {
		return failure
	}
	if old.FormatVersion > 1 {
		return fmt.Errorf("%w; use the release of weft that made it, or rerun without --as-recorded", failure)
	}
	return fmt.Errorf("%w\nThe first release made %s, and these rules have been mended since:\n  %s\n"+
		"To take today's result, rerun without --as-recorded", failure, old.Name, strings.Join(b.mendedRules(old), "\n  "))
}

// mendedRules names the rules by which a run may differ from that of the first release.
func (b *build) mendedRules(old *extracts.Extract) (rules []string) {
	uses := func(instruction string) bool {
		return slices.ContainsFunc(b.scripts, func(s *dsl.Script) bool { return s.Uses(instruction) })
	}
	const ends = "total rows: which rows at the ends of a file are totals, notes or further headers"
	if b.Data != (extracts.Digest{}) && !reflect.DeepEqual(b.Skipped, old.Skipped) {
		return []string{ends}
	}
	if b.Data == (extracts.Digest{}) && old.Received.Kept != "" {
		rules = append(rules, ends)
	}
	if uses("sql") {
		rules = append(rules, "sql's decimals: it drops no places, and types a column by what its cells mean")
	}
	if uses("join") && slices.ContainsFunc(b.scripts, func(s *dsl.Script) bool { return strings.Contains(s.Source, "prorata") }) {
		rules = append(rules, "prorata's places: shares get the most places of their column")
	}
	if uses("currency") {
		rules = append(rules, "currency's rates: one that is more than 35 days old stops the run")
	}
	return append(rules, "number formats and dates: a column of only such cells as 2.206 needs decimal, more spellings are "+
		"read, and a join stops on dates of two kinds")
}
