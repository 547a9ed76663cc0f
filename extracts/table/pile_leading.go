package table

// Leading is [Pile.Batch] for the first width columns alone, which then need no indexing. The caller gives each
// record's line, cut after those columns.
func (p *Pile) Leading(a *Arena, records []*Record, lines []string, width int) []Column {
	marks := MakeDirty[mark](a, len(records))
	blank := blankLine(width)
	for i, r := range records {
		if r == nil {
			lines[i], marks[i] = blank, mark{}
		} else {
			marks[i] = r.mark()
		}
	}
	return (&block{width: width, lines: lines, origin: origin{sources: p.sources.sources, marks: marks}}).columns(a)
}
