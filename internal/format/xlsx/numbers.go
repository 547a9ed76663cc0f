package xlsx

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/nfp"

	"github.com/weft/weft/internal/format/numeral"
	"github.com/weft/weft/internal/scalar"
)

// numberFormat is as much of a cell's format as bears on its value. A format never hides or rounds a digit.
type numberFormat struct {
	day, clock, elapsed bool
	zeros               numeral.Digits // the digits that are shown even if they are 0
}

// builtInCode returns a code like that of a format that workbooks refer to by number alone.
func builtInCode(id int) string {
	switch {
	case id == 2 || id == 4 || id == 7 || id == 8 || id == 39 || id == 40 || id == 43 || id == 44:
		return "0.00"
	case id == 22:
		return "yyyy-mm-dd hh:mm"
	case id >= 18 && id <= 21 || id >= 32 && id <= 35 || id == 45 || id == 47:
		return "hh:mm:ss"
	case id == 46:
		return "[h]:mm:ss"
	case id >= 14 && id <= 17 || id >= 27 && id <= 36 || id >= 50 && id <= 58:
		return "yyyy-mm-dd"
	}
	return "General"
}

func (w *workbook) readStyles(part string) error {
	var styles struct {
		Codes []struct {
			ID   int    `xml:"numFmtId,attr"`
			Code string `xml:"formatCode,attr"`
		} `xml:"numFmts>numFmt"`
		Cells []struct {
			ID int `xml:"numFmtId,attr"`
		} `xml:"cellXfs>xf"`
	}
	if err := w.decode(part, &styles); err != nil {
		return err
	}
	formats := map[int]numberFormat{}
	for _, custom := range styles.Codes {
		formats[custom.ID] = parseFormat(custom.Code)
	}
	for _, style := range styles.Cells {
		if _, ok := formats[style.ID]; !ok {
			formats[style.ID] = parseFormat(builtInCode(style.ID))
		}
		w.formats = append(w.formats, formats[style.ID])
	}
	return nil
}

func (w *workbook) formatOf(style string) numberFormat {
	if i, err := strconv.Atoi(cmp.Or(style, "0")); err == nil && i >= 0 && i < len(w.formats) {
		return w.formats[i]
	}
	return numberFormat{}
}

func parseFormat(code string) (f numberFormat) {
	const longestCode = 255
	parser := nfp.NumberFormatParser()
	sections := parser.Parse(code[:min(len(code), longestCode)])
	if len(sections) == 0 {
		return f
	}
	var month, afterPoint, scaled bool
	for _, token := range sections[0].Items {
		switch letters := strings.ToLower(token.TValue); token.TType {
		case nfp.TokenTypeDateTimes:
			f.day = f.day || strings.HasPrefix(letters, "y") || strings.HasPrefix(letters, "d")
			f.clock = f.clock || strings.HasPrefix(letters, "h") || strings.HasPrefix(letters, "s")
			month = month || strings.HasPrefix(letters, "m")
		case nfp.TokenTypeElapsedDateTimes:
			f.elapsed = true
		case nfp.TokenTypeDecimalPoint:
			afterPoint = true
		case nfp.TokenTypePercent, nfp.TokenTypeExponential, nfp.TokenTypeFraction:
			scaled = true
		case nfp.TokenTypeZeroPlaceHolder:
			if afterPoint {
				f.zeros.Places += len(letters)
			} else {
				f.zeros.Whole += len(letters)
			}
		}
	}
	f.day = f.day || month && !f.clock && !f.elapsed
	if scaled {
		f.zeros = numeral.Digits{}
	}
	return f
}

// spell returns a stored number as a number, a date or a time in plain form.
func (f numberFormat) spell(stored string, is1904 bool) string {
	number, err := strconv.ParseFloat(strings.TrimSpace(stored), 64)
	if err != nil || math.IsInf(number, 0) || math.IsNaN(number) {
		return stored
	}
	const daysToYear10000 = 2958466 - 1462
	if (f.day || f.clock || f.elapsed) && number >= 0 && number < daysToYear10000 {
		return f.spellTime(number, is1904)
	}
	digits, plain := numeral.Measure(stored)
	if !plain || digits.Places > 0 && digits.Total() > exactDigits {
		if number != math.Trunc(number) {
			// Digits past those that a spreadsheet shows come from binary arithmetic: 0.30000000000000004.
			number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'e', exactDigits-1, 64), 64)
		}
		stored = strconv.FormatFloat(number, 'f', -1, 64)
		digits, _ = numeral.Measure(stored)
	}
	if digits.Whole < f.zeros.Whole && number >= 0 {
		stored = strings.Repeat("0", f.zeros.Whole-digits.Whole) + stored
	}
	if digits.Places >= f.zeros.Places {
		return stored
	}
	if digits.Places == 0 {
		stored += "."
	}
	return stored + strings.Repeat("0", f.zeros.Places-digits.Places)
}

func (f numberFormat) spellTime(days float64, is1904 bool) string {
	const millisPerDay = 24 * 60 * 60 * 1000
	millis := int64(math.Round(days * millisPerDay))
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	switch {
	case is1904:
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	case days < 60:
		// The count includes a 29 February 1900, which never was.
		epoch = epoch.AddDate(0, 0, 1)
	}
	t := time.UnixMilli(epoch.UnixMilli() + millis).UTC()
	switch {
	case f.elapsed || !f.day && days < 1:
		return fmt.Sprintf("%02d:%s", millis/(millisPerDay/24), t.Format("04:05.999"))
	case !f.clock && millis%millisPerDay == 0:
		return scalar.DayOf(t).String()
	}
	return scalar.LocalOf(t).String()
}
