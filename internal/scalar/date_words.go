package scalar

import (
	_ "embed" // for the words of dates
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"
)

//go:generate go run ./datewords date_words.txt

// dateWordLines has a line for each month, with its number and its names, and line 0 for the other words that dates
// have, such as weekdays and "de". A name that is another month in another language ends in a colon and the dots that
// its own language puts after the day and the year: "lip:dy" is June in Croatian, and "lip:" July in Polish.
//
//go:embed date_words.txt
var dateWordLines string

// dateWord is what a word can be in a date. "mar" is both March and a Tuesday.
type dateWord struct {
	month         int8
	filler, split bool // split says that the month depends on the dots
}

var dateWords = sync.OnceValue(func() map[string]dateWord {
	words := make(map[string]dateWord, strings.Count(dateWordLines, " "))
	for line := range strings.Lines(dateWordLines) {
		number, names, _ := strings.Cut(line, " ")
		month, _ := strconv.Atoi(number)
		for name := range strings.FieldsSeq(names) {
			bare, _, split := strings.Cut(name, ":")
			word := words[bare]
			switch {
			case month == 0:
				word.filler = true
			case split:
				word.split, words[name] = true, dateWord{month: int8(month)}
			default:
				word.month = int8(month)
			}
			words[bare] = word
		}
	}
	return words
})

// dayParts collects the numbers and the month's name of a day, in any order.
type dayParts struct {
	numbers [3]dayNumber
	count   int
	month   int
	split   string // the month's name, if it depends on the dots
	// monthIsFiller says that a later name may take the month's place.
	monthIsFiller bool
	// misplaced says that a month came first in a language other than English. "Pro 13 2020" is no day in December.
	misplaced bool
	marked    bool // a word follows a number directly, as in 2026年
}

type dayNumber struct {
	value, digits int
	dotted        bool
}

func (p *dayParts) hasMonth() bool { return p.month != 0 || p.split != "" }

func (p *dayParts) isFull() bool { return p.count == 3 || p.count == 2 && p.hasMonth() }

// wordedDay reads a day that has words or spaces: "Jan 5, 2026", "ter., 3 de mar. de 2026", "3. 3. 2026", "2026年3月3日".
func (s *dateScanner) wordedDay() (year, month, day int) {
	var p dayParts
	if !hasShortNumber(s.rest) {
		s.failed = true
	}
	for !s.failed {
		rest := strings.TrimLeftFunc(s.rest, separatesDateWords)
		size := strings.IndexFunc(rest, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) })
		if size < 0 {
			size = len(rest)
		}
		attached := p.count > 0 && len(rest) == len(s.rest)
		if size > 0 && (!attached || !p.isFull() || !IsLetter(rest[0])) && p.addWord(rest[:size]) {
			p.marked = p.marked || attached
			s.rest = rest[size:]
			s.skip('.')
			continue
		}
		number := dateScanner{rest: rest}
		value, digits := number.digits(len("20260"))
		if digits == 0 || p.isFull() || number.skip(':') {
			break
		}
		p.numbers[p.count] = dayNumber{value, digits, number.skip('.')}
		p.count, s.rest = p.count+1, number.rest
	}
	first, second, third := p.numbers[0], p.numbers[1], p.numbers[2]
	switch {
	case p.count == 3 && !p.hasMonth() && first.digits == 4 && (p.marked || first.dotted && second.dotted):
		return first.value, second.value, third.value
	case p.count == 3 && !p.hasMonth() && third.digits == 4 && first.dotted && second.dotted:
		return third.value, second.value, first.value
	case first.digits == 4 && p.count == 2:
		first, second = second, first
	}
	if p.split != "" {
		name := p.split + ":"
		if first.dotted {
			name += "d"
		}
		if second.dotted {
			name += "y"
		}
		p.month = int(dateWords()[name].month)
	}
	s.failed = s.failed || p.month == 0 || p.misplaced || p.count == 3 || first.digits > 2
	return s.year(second.value, second.digits), p.month, first.value
}

// addWord reports whether a word can come next in a date.
func (p *dayParts) addWord(text string) bool {
	if !p.hasMonth() {
		if month := englishMonth(text); month != 0 {
			p.month, p.monthIsFiller = month, p.count == 0 && month == int(time.March)
			return true
		}
	}
	var room [48]byte
	lower := room[:0]
	for _, r := range text {
		lower = utf8.AppendRune(lower, unicode.ToLower(r))
	}
	word := dateWords()[string(lower)]
	if word.month == 0 && !word.split || p.isFull() || p.hasMonth() && !p.monthIsFiller {
		return word.filler
	}
	p.month, p.split, p.monthIsFiller = int(word.month), "", word.filler && p.count == 0
	p.misplaced = p.count == 0 && englishMonth(text) == 0
	if word.split {
		p.split = string(lower)
	}
	return true
}

// englishMonth reads a month that is cut to no fewer than three letters, without loading other languages.
func englishMonth(word string) int {
	const initials = "jfmamjjasond"
	for i := range len(initials) {
		if initials[i] != word[0]|0x20 || len(word) < len("Jan") {
			continue
		}
		if name := time.Month(i + 1).String(); len(word) <= len(name) && strings.EqualFold(word, name[:len(word)]) {
			return i + 1
		}
	}
	return 0
}

func separatesDateWords(r rune) bool {
	return r == ' ' || r == ',' || r == '-' || r == '/' || r == '\'' || r == '’' || r == '،' || r == '॰' ||
		unicode.Is(unicode.Zs, r)
}

// hasShortNumber reports whether a text has a number that could be a day, where a date would have it. Most names that
// pass [mayBeDate] have none.
func hasShortNumber(text string) bool {
	const reach = 64
	run := 0
	for i := range min(len(text), reach) {
		switch {
		case IsDigit(text[i]):
			run++
		case run == 1 || run == 2:
			return true
		default:
			run = 0
		}
	}
	return run == 1 || run == 2
}
