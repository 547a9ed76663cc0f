package xlsx

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klauspost/compress/flate"
	"github.com/xuri/excelize/v2"

	"github.com/weft/weft/internal/phrase"
)

// Existing is a workbook of which one sheet is to change.
type Existing struct {
	// Name is for messages.
	Name  string
	Bytes *io.SectionReader
}

// CheckSheetName returns an error, which follows the name of the setting, if no sheet can have this name.
func CheckSheetName(name string) error {
	if len(utf16.Encode([]rune(name))) > excelize.MaxSheetNameLength || strings.ContainsAny(name, `:\/?*[]`) ||
		strings.Trim(name, "'") != name || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf(`%s cannot name a sheet; use up to %d characters, none of : \ / ? * [ ], and no ' at an end`,
			phrase.Quote(name), excelize.MaxSheetNameLength)
	}
	return nil
}

// ErrOnlySheet is the error of [RemoveSheet] for a sheet without which there would be no workbook.
var ErrOnlySheet = errors.New("it is the workbook's only sheet")

// RemoveSheet writes a workbook without one of its sheets.
func RemoveSheet(ctx context.Context, w io.Writer, name string, old *Existing) error {
	book, err := openOutline(old)
	if err != nil {
		return err
	}
	if sheets := book.GetSheetList(); len(sheets) == 1 && strings.EqualFold(sheets[0], name) {
		return ErrOnlySheet
	}
	if err := book.DeleteSheet(name); err != nil {
		return err
	}
	return book.write(ctx, w, "", nil)
}

// outline is a workbook without its cells. The library keeps its list of sheets and its styles in order, whichever
// program has saved it. The cells of the sheets that stay are copied still compressed, so they cost no memory and
// cannot change.
type outline struct {
	*excelize.File
	old *Existing
	// withheld has the old parts that the library has seen only as empty ones, by partKey.
	withheld map[string]*zip.File
	// epoch is the workbook's count of days on 1970-01-01.
	epoch int64

	styles map[string]string // those that have been added
	err    error             // of adding a style
}

func openOutline(old *Existing) (*outline, error) {
	o := &outline{old: old, withheld: map[string]*zip.File{}, epoch: epoch1900, styles: map[string]string{}}
	if old == nil {
		o.File = excelize.NewFile()
		return o, o.SetDocProps(&excelize.DocProperties{Creator: "weft"})
	}
	if err := o.read(); err != nil {
		return nil, o.unreadable(err)
	}
	return o, nil
}

func (o *outline) unreadable(err error) error {
	return fmt.Errorf("%s cannot be read as xlsx, so its other sheets would be lost: %w; "+
		"save it again without a password, or move it away", o.old.Name, err)
}

func (o *outline) read() error {
	old, err := zip.NewReader(o.old.Bytes, o.old.Bytes.Size())
	if err != nil {
		return err
	}
	var emptied bytes.Buffer
	parts := newZipWriter(&emptied)
	for _, part := range old.File {
		switch key := partKey(part.Name); {
		case key == "xl/calcchain.xml": // may list formulas that are about to go, and is made anew if it is missing
		case path.Dir(key) == "xl/worksheets" && path.Ext(key) == ".xml":
			err = o.withhold(parts, part, "worksheet")
		case key == "xl/sharedstrings.xml":
			err = o.withhold(parts, part, "sst")
		default:
			err = parts.Copy(part)
		}
		if err != nil {
			return err
		}
	}
	if err := parts.Close(); err != nil {
		return err
	}
	// Equal limits keep the library from making temporary files.
	if o.File, err = excelize.OpenReader(&emptied, excelize.Options{UnzipSizeLimit: baseUnpacked, UnzipXMLSizeLimit: baseUnpacked}); err != nil {
		return err
	}
	if len(o.GetSheetList()) == 0 {
		return errors.New("it holds no workbook")
	}
	settings, err := o.GetWorkbookProps()
	if settings.Date1904 != nil && *settings.Date1904 {
		o.epoch = epoch1904
	}
	// Formulas in other sheets may read the one that changes.
	return cmp.Or(err, o.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: new(true)}))
}

func (o *outline) withhold(parts *zip.Writer, part *zip.File, root string) error {
	o.withheld[partKey(part.Name)] = part
	w, err := parts.CreateHeader(&zip.FileHeader{Name: part.Name})
	if err == nil {
		_, err = fmt.Fprintf(w, `<%s xmlns="%s"/>`, root, excelize.NameSpaceSpreadSheet.Value)
	}
	return err
}

// clearSheet makes sure that there is a sheet of this name, and that no formula of it is left on record.
func (o *outline) clearSheet(name string) error {
	if o.old == nil {
		return o.SetSheetName(o.GetSheetName(0), name)
	}
	if _, err := o.NewSheet(name); err != nil {
		return err
	}
	if err := o.SetCellFormula(name, "A1", ""); err != nil {
		return o.unreadable(err)
	}
	return nil
}

// style returns the attribute that gives a cell a number format.
func (o *outline) style(format string) string {
	const builtInText = 49
	style := excelize.Style{Alignment: alignment(format == generalFormat || format[0] == '0')}
	if format == textFormat {
		style.NumFmt = builtInText
	} else if format != generalFormat {
		style.CustomNumFmt = &format
	}
	return o.addStyle(format, style)
}

// headerStyle returns the attribute for the name of a column, which is aligned like its cells.
func (o *outline) headerStyle(isNumber bool) string {
	return o.addStyle(fmt.Sprint("header ", isNumber), excelize.Style{
		Font:      &excelize.Font{Bold: true, Family: "Calibri", Size: 11},
		Fill:      excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{"F2F2F2"}},
		Border:    []excelize.Border{{Type: "bottom", Style: 1, Color: "808080"}},
		Alignment: alignment(isNumber),
	})
}

// alignment puts numbers on the right, and all else on the left.
func alignment(isNumber bool) *excelize.Alignment {
	if isNumber {
		return &excelize.Alignment{Horizontal: "right"}
	}
	return &excelize.Alignment{Horizontal: "left"}
}

func (o *outline) addStyle(key string, style excelize.Style) string {
	if o.styles[key] == "" {
		id, err := o.NewStyle(&style)
		o.styles[key], o.err = fmt.Sprintf(` s="%d"`, id), cmp.Or(o.err, err)
	}
	return o.styles[key]
}

// write writes the workbook, in which fill writes the XML of the named sheet.
func (o *outline) write(ctx context.Context, w io.Writer, name string, fill func(io.Writer) error) error {
	o.SetZipWriter(func(w io.Writer) excelize.ZipWriter { return newZipWriter(w) })
	saved, err := o.WriteToBuffer()
	if err != nil {
		return err
	}
	// The library does not tell which part holds a sheet.
	book := &workbook{archive: archive{ctx: ctx}}
	if err := book.read(io.NewSectionReader(bytes.NewReader(saved.Bytes()), 0, int64(saved.Len()))); err != nil {
		return cmp.Or(context.Cause(ctx), fmt.Errorf("cannot change the workbook: %w", err))
	}
	var own, ownLinks string
	if at := slices.IndexFunc(book.sheets, func(s sheetPart) bool { return strings.EqualFold(s.name, name) }); at >= 0 {
		own = book.sheets[at].path
		ownLinks = path.Join(path.Dir(own), "_rels", path.Base(own)+".rels")
	} else if fill != nil {
		return fmt.Errorf("cannot change the workbook: %s is no sheet of cells", phrase.Quote(name))
	}
	parts := newZipWriter(w)
	for _, key := range slices.Sorted(maps.Keys(book.parts)) {
		switch part := book.parts[key]; key {
		case own:
			var to io.Writer
			if to, err = parts.Create(part.Name); err == nil {
				err = fill(to)
			}
		case ownLinks: // to the notes and drawings of the cells that are gone
		default:
			err = parts.Copy(cmp.Or(o.withheld[key], part))
		}
		if err != nil {
			return err
		}
	}
	return parts.Close()
}

// newZipWriter returns a writer that packs quickly. Its parts share one packer, since making one takes longer than a
// small part.
func newZipWriter(w io.Writer) *zip.Writer {
	const level = 2
	packer, _ := flate.NewWriter(nil, level) // fails only for a level that does not exist
	parts := zip.NewWriter(w)
	parts.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		packer.Reset(w)
		return packer, nil
	})
	return parts
}
