// Package xlsx reads and writes spreadsheets.
//
// Writing leaves all but the cells to excelize, whose writer is slow and holds the whole file in memory. Reading walks
// the XML itself, because excelize's row iterator does not tell a date from a number unless it also rounds the digits,
// and takes malformed XML for the end of the sheet. A sheet is turned into CSV, so that its titles, totals and footers
// are found by the same rules as in any other file.
package xlsx

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/phrase"
)

type workbook struct {
	archive
	sheets           []sheetPart
	strings          mem.Strings
	styles           []int // the ID of each one's number format
	customFormats    map[int]numberFormat
	is1904           bool // days count from 1904, not from 1900
	needsCalculating bool // the writer asks for all formulas to be calculated on opening
}

type sheetPart struct {
	name, path string
	hidden     bool
}

func openWorkbook(ctx context.Context, source *input.Source) (*workbook, error) {
	bytes, err := source.Whole()
	if err != nil {
		return nil, err
	}
	w := &workbook{archive: archive{ctx: ctx, name: source.Name}}
	if err := w.read(bytes); err != nil {
		return nil, w.explain(err)
	}
	return w, nil
}

// read reads all that the sheets have in common.
func (w *workbook) read(bytes *io.SectionReader) error {
	if err := w.open(bytes); err != nil {
		return err
	}
	var main, shared, styles string
	err := w.eachLink("", func(_, kind, target string) {
		if kind == "officeDocument" {
			main = target
		}
	})
	if err != nil || main == "" {
		return errors.New("it holds no workbook")
	}
	worksheets := map[string]string{}
	err = w.eachLink(main, func(id, kind, target string) {
		switch kind {
		case "worksheet":
			worksheets[id] = target
		case "sharedStrings":
			shared = target
		case "styles":
			styles = target
		}
	})
	if err == nil {
		err = w.scan(main, maxListedPart, func(s *scanner) error { return w.readMain(s, worksheets) })
	}
	if err == nil && styles != "" {
		err = w.scan(styles, maxListedPart, w.readStyles)
	}
	// Some writers name this part and leave it out when it would be empty. A cell that needs it is an error.
	if err == nil && w.parts[shared] != nil {
		err = w.scan(shared, maxUnpacked, w.readStrings)
	}
	return err
}

// readMain reads the workbook's settings and its list of sheets, whose parts are given by the IDs of their links.
func (w *workbook) readMain(s *scanner, worksheets map[string]string) error {
	isTrue := func(name string) bool { return s.attribute(name) == "1" || s.attribute(name) == "true" }
	listed := map[string]bool{}
	for s.nextWithin(1) {
		switch s.name {
		case "extLst": // holds a second workbookPr
			s.skip()
		case "workbookPr":
			w.is1904 = isTrue("date1904")
		case "calcPr":
			w.needsCalculating = isTrue("fullCalcOnLoad")
		case "sheet":
			part, ok := worksheets[s.attribute("id")]
			if !ok {
				continue // a chart
			}
			if listed[part] {
				return fmt.Errorf("two sheets share the part %s", phrase.Quote(part))
			}
			state := s.attribute("state")
			listed[part] = true
			w.sheets = append(w.sheets, sheetPart{s.attribute("name"), part, state == "hidden" || state == "veryHidden"})
		}
	}
	return nil
}

// choose returns the sheet of this name or number, or with neither, the only one that holds data.
func (w *workbook) choose(choice string) (sheetPart, error) {
	if choice == "" {
		return w.soleFilled()
	}
	var names []string
	for _, sheet := range w.sheets {
		names = append(names, sheet.name)
		if engine.FoldName(sheet.name) == engine.FoldName(choice) {
			return sheet, nil
		}
	}
	if number, err := strconv.Atoi(choice); err == nil && number >= 1 && number <= len(w.sheets) {
		return w.sheets[number-1], nil
	}
	return sheetPart{}, fmt.Errorf("%s has no sheet %s; %s", w.name, phrase.Quote(choice), phrase.Suggest(choice, names))
}

// soleFilled looks at hidden sheets only if no other holds data. They mostly hold a template's lists and settings.
func (w *workbook) soleFilled() (sheetPart, error) {
	for _, hidden := range []bool{false, true} {
		var filled sheetPart
		var names []string
		for _, sheet := range w.sheets {
			if sheet.hidden != hidden {
				continue
			}
			switch err := w.eachCell(sheet, func(*cell) error { return io.EOF }); {
			case errors.Is(err, io.EOF):
				filled, names = sheet, append(names, sheet.name)
			case err != nil:
				return sheetPart{}, err
			}
		}
		if len(names) == 1 {
			return filled, nil
		}
		if len(names) > 1 {
			return sheetPart{}, fmt.Errorf("%s has %d sheets with data: %s; set sheet to the one to read",
				w.name, len(names), phrase.QuoteAll(names, "and"))
		}
	}
	return sheetPart{}, input.ErrorAt(w.name, 1, "the workbook is empty; it needs at least a header")
}
