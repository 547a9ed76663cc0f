// Package xlsx reads and writes spreadsheets.
//
// Writing is left to excelize. Reading walks the XML itself, because excelize's row iterator does not tell a date
// from a number unless it also rounds the digits, and takes malformed XML for the end of the sheet. A sheet is
// turned into CSV, so that its titles, totals and footers are found by the same rules as in any other file.
package xlsx

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/phrase"
)

// maxUnpacked bounds a workbook's parts together, and the text of its sheet.
const maxUnpacked = 2 << 30

func tooLarge(name string) error {
	return fmt.Errorf("%s unpacks to over %d GiB, which is the limit; save it as CSV", name, maxUnpacked>>30)
}

type workbook struct {
	name    string
	parts   map[string]*zip.File // by lower-case path
	sheets  []sheetPart
	strings sharedStrings
	formats []numberFormat // by style
	is1904  bool
}

type sheetPart struct{ name, path string }

func openWorkbook(source *input.Source) (*workbook, error) {
	bytes, err := source.Whole()
	if err != nil {
		return nil, err
	}
	w := &workbook{name: source.Name, parts: map[string]*zip.File{}}
	archive, err := zip.NewReader(bytes, bytes.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, w.damaged(err)
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	// The zip reader stops a part that grows past its stated size.
	var size uint64
	for _, part := range archive.File {
		size += min(part.UncompressedSize64, maxUnpacked+1)
		if size > maxUnpacked {
			return nil, tooLarge(w.name)
		}
		w.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	if err := w.readParts(); err != nil {
		return nil, w.damaged(err)
	}
	return w, nil
}

func (w *workbook) damaged(err error) error {
	return fmt.Errorf("%s cannot be read as xlsx: %w; save it again as .xlsx without a password, "+
		"or set format if it is something else", w.name, err)
}

// read calls use with a decoder of one part.
func (w *workbook) read(name string, use func(*xml.Decoder) error) error {
	part, ok := w.parts[strings.ToLower(name)]
	if !ok {
		return fmt.Errorf("it lacks the part %s", phrase.Quote(name))
	}
	text, err := part.Open()
	if err != nil {
		return err
	}
	defer text.Close()
	return use(newDecoder(text))
}

func (w *workbook) decode(name string, into any) error {
	return w.read(name, func(d *xml.Decoder) error { return d.Decode(into) })
}

// link is a relationship from one part to another.
type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

func (w *workbook) linksOf(part string) ([]link, error) {
	folder, file := path.Split(part)
	var list struct {
		Links []link `xml:"Relationship"`
	}
	err := w.decode(folder+"_rels/"+file+".rels", &list)
	for i := range list.Links {
		l := &list.Links[i]
		l.Type = path.Base(l.Type)
		if !path.IsAbs(l.Target) {
			l.Target = path.Join(folder, l.Target)
		}
		l.Target = strings.TrimPrefix(l.Target, "/")
	}
	return list.Links, err
}

func (w *workbook) readParts() error {
	links, err := w.linksOf("")
	main := slices.IndexFunc(links, func(l link) bool { return l.Type == "officeDocument" })
	if err != nil || main < 0 {
		return errors.New("it holds no workbook")
	}
	var book struct {
		Properties struct {
			Is1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name string `xml:"name,attr"`
			Link string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := w.decode(links[main].Target, &book); err != nil {
		return err
	}
	if links, err = w.linksOf(links[main].Target); err != nil {
		return err
	}
	w.is1904 = book.Properties.Is1904
	worksheets := map[string]string{}
	for _, l := range links {
		switch l.Type {
		case "worksheet":
			worksheets[l.ID] = l.Target
		case "sharedStrings":
			err = errors.Join(err, w.read(l.Target, w.strings.read))
		case "styles":
			err = errors.Join(err, w.readStyles(l.Target))
		}
	}
	for _, sheet := range book.Sheets {
		if part, ok := worksheets[sheet.Link]; ok {
			w.sheets = append(w.sheets, sheetPart{sheet.Name, part})
		}
	}
	return err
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

func (w *workbook) soleFilled() (sheetPart, error) {
	var filled []sheetPart
	var names []string
	for _, sheet := range w.sheets {
		switch err := w.eachCell(sheet, func(cell) error { return io.EOF }); {
		case errors.Is(err, io.EOF):
			filled, names = append(filled, sheet), append(names, sheet.name)
		case err != nil:
			return sheetPart{}, err
		}
	}
	switch len(filled) {
	case 0:
		return sheetPart{}, input.ErrorAt(w.name, 1, "the workbook is empty; it needs at least a header")
	case 1:
		return filled[0], nil
	}
	return sheetPart{}, fmt.Errorf("%s has %d sheets with data: %s; set sheet to the one to read",
		w.name, len(filled), phrase.QuoteAll(names, "and"))
}
