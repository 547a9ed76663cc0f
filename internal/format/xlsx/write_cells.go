package xlsx

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/numeral"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
	"github.com/weft/weft/internal/typing"
)

// Some number formats.
const (
	dayFormat, timeFormat = "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"
	booleanFormat         = `"TRUE";"TRUE";"FALSE"`
	// With textFormat, text stays text also when someone edits the cell.
	textFormat = "@"
	// generalFormat shows as many digits as fit.
	generalFormat = "General"
)

// column is how one column's cells are written.
type column struct {
	name, letters string
	width         int
	// kind is Text for numbers of which a sheet would drop digits or a currency sign, and for times with an offset.
	kind typing.Kind
	// isComputed says that the script or the file's format has made the numbers plain, so that 2.206 is in no doubt.
	isComputed bool
	// epoch is the workbook's count of days on 1970-01-01.
	epoch int64

	// The styles, as attributes. numberStyles is by a number's decimal places.
	nameStyle, textStyle, dayStyle, timeStyle, booleanStyle string
	numberStyles                                            []string
}

func newColumn(book *outline, index int, field engine.Field, t typing.Type, width int) column {
	c := column{name: field.Name, kind: t.Kind, epoch: book.epoch, textStyle: book.style(textFormat)}
	c.letters, _ = excelize.ColumnNumberToName(index + 1)
	c.isComputed = field.Type == engine.NumberType
	whole := t.Precision - t.Scale
	switch {
	case t.IsNumber() && c.isComputed && !t.Fixed && t.Scale >= scalar.DivisionPlaces && whole <= exactDigits-6:
		// Quotients are rounded already, so their last digits are no reason to make them text.
		c.numberStyles, width = []string{book.style(generalFormat)}, min(width, 12)
	case t.IsNumber() && t.Longest <= exactDigits && t.Unit == "":
		// A number from a file keeps its last zeros. Computed ones have none, and line up at the point.
		least := 0
		if c.isComputed {
			least = min(max(t.Scale, field.Places), exactDigits)
		}
		for places := range t.Scale + 1 {
			c.numberStyles = append(c.numberStyles, book.style(strings.TrimSuffix("0."+strings.Repeat("0", max(places, least)), ".")))
		}
		width = len("-.") + whole + max(t.Scale, least)
	case t.Kind == typing.Date:
		c.dayStyle, width = book.style(dayFormat), max(width, len(dayFormat))
	case t.Kind == typing.Time && !t.Zoned:
		c.dayStyle, c.timeStyle, width = book.style(dayFormat), book.style(timeFormat), max(width, len(timeFormat))
	case t.Kind == typing.Boolean && t.Plain:
		c.booleanStyle, width = book.style(booleanFormat), len("FALSE")
	default:
		c.kind = typing.Text
	}
	c.width = min(max(width, widthOf(c.name), 4), maxWidth)
	c.nameStyle = book.headerStyle(c.numberStyles != nil)
	return c
}

// appendCell appends a cell that is not empty, in the sheet's row of the given number.
func (c *column) appendCell(xml, number []byte, cells *engine.Column, row int, cell string) ([]byte, error) {
	const valueEnd = "</v></c>"
	xml = append(append(append(append(xml, `<c r="`...), c.letters...), number...), '"')
	switch c.kind {
	case typing.Integer, typing.Decimal:
		if digits, plain := numeral.Measure(cell); plain && (digits.Places != 3 || c.isComputed) {
			return append(append(startValue(xml, c.numberStyle(digits.Places)), cell...), valueEnd...), nil
		}
		n, err := cells.Number(row, cell)
		if err != nil {
			return nil, err
		}
		if !n.IsEmpty() {
			return append(n.AppendFixed(startValue(xml, c.numberStyle(n.Scale())), n.Scale()), valueEnd...), nil
		}
	case typing.Date, typing.Time:
		const secondsPerDay = 24 * 60 * 60
		// Spreadsheets disagree about the days before March 1900, and would round a fraction of a second.
		const firstSafeDay = 367
		d, err := cells.Date(row, cell)
		seconds, nanos := d.Instant(time.UTC)
		switch day := d.Days() + c.epoch; {
		case err != nil || d.IsEmpty() || nanos != 0 || day < firstSafeDay:
		case d.IsDay():
			return append(strconv.AppendInt(startValue(xml, c.dayStyle), day, 10), valueEnd...), nil
		default:
			days := float64(seconds+c.epoch*secondsPerDay) / secondsPerDay
			return append(strconv.AppendFloat(startValue(xml, c.timeStyle), days, 'f', -1, 64), valueEnd...), nil
		}
	case typing.Boolean:
		if xml = append(xml, c.booleanStyle...); cell == "true" {
			return append(xml, ` t="b"><v>1`+valueEnd...), nil
		}
		return append(xml, ` t="b"><v>0`+valueEnd...), nil
	}
	return appendText(append(xml, c.textStyle...), cell)
}

func startValue(xml []byte, style string) []byte { return append(append(xml, style...), "><v>"...) }

func (c *column) numberStyle(places int) string {
	return c.numberStyles[min(places, len(c.numberStyles)-1)]
}

// appendText ends a cell with a text, which is never a formula. It refuses what a sheet cannot hold.
func appendText(xml []byte, text string) ([]byte, error) {
	if len(text) > excelize.TotalCellChars && len(utf16.Encode([]rune(text))) > excelize.TotalCellChars {
		return nil, fmt.Errorf("%s is longer than the %d characters that a sheet's cell holds; "+
			"shorten it, or write CSV or Parquet", phrase.Quote(text), excelize.TotalCellChars)
	}
	xml = append(xml, ` t="inlineStr"><is>`...)
	var err error
	if !strings.Contains(text, "_x") {
		xml, err = appendTextElement(xml, text)
	} else {
		// The text is cut into runs after each underscore, so that no reader takes _x1080_ for an escaped character.
		// Readers do not agree on how to escape the underscore itself.
		for run := range strings.SplitAfterSeq(text, "_") {
			if run != "" && err == nil {
				xml, err = appendTextElement(append(xml, "<r>"...), run)
				xml = append(xml, "</r>"...)
			}
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s %w, which xlsx cannot; replace it, or write CSV or Parquet", phrase.Quote(text), err)
	}
	return append(xml, "</is></c>"...), nil
}

var xmlEscapes = [...]string{'&': "&amp;", '<': "&lt;", '>': "&gt;", '\t': "&#9;", '\n': "&#10;", '\r': "&#13;"}

func appendTextElement(xml []byte, text string) ([]byte, error) {
	if text != "" && (text[0] <= ' ' || text[len(text)-1] <= ' ' || strings.Contains(text, "\n")) {
		xml = append(xml, `<t xml:space="preserve">`...)
	} else {
		xml = append(xml, "<t>"...)
	}
	done := 0
	for at, r := range text {
		switch {
		case int(r) < len(xmlEscapes) && xmlEscapes[r] != "":
			xml, done = append(append(xml, text[done:at]...), xmlEscapes[r]...), at+1
		case r < ' ' || r == 0xFFFE || r == 0xFFFF:
			return nil, fmt.Errorf("holds the character %U", r)
		}
	}
	return append(append(xml, text[done:]...), "</t>"...), nil
}
