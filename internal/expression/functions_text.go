package expression

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weft/weft/internal/scalar"
)

func textFunctions() []function {
	return []function{{
		usage: "str(x)", aliases: "string",
		summary: "Reads a cell as text, or gives a value as it prints.",
		example: `str(1.50) + "%"`, result: "1.5%",
		form: form{1, 1, toText},
	}, {
		usage:   "len(x)",
		summary: "The number of characters in a text, or of items in a list.",
		example: `len("école")`, result: "5",
		form: form{1, 1, length},
	}, {
		usage:   "lower(text)",
		summary: "The text in lower case.",
		example: `"École".lower()`, result: "école",
		form: fn1(lower),
	}, {
		usage:   "upper(text)",
		summary: "The text in upper case.",
		example: `upper("Straße")`, result: "STRASSE",
		form: fn1(upper),
	}, {
		usage:   "title(text)",
		summary: "Starts each run of letters with a capital, and puts the rest in lower case.",
		example: `title("brand_DE search")`, result: "Brand_De Search",
		form: fn1(title),
	}, {
		usage: "strip(text, characters?)", aliases: "trim",
		summary: "Removes spaces, or any of the characters, from both ends.",
		example: `strip("_-Brand-", "-_")`, result: "Brand",
		form: stripper(strings.Trim, strings.TrimSpace),
	}, {
		usage:   "lstrip(text, characters?)",
		summary: "Like `strip`, at the start only.",
		example: `"00420".lstrip("0")`, result: "420",
		form: stripper(strings.TrimLeft, func(text string) string { return strings.TrimLeftFunc(text, unicode.IsSpace) }),
	}, {
		usage:   "rstrip(text, characters?)",
		summary: "Like `strip`, at the end only.",
		example: `"/shop/".rstrip("/")`, result: "/shop",
		form: stripper(strings.TrimRight, func(text string) string { return strings.TrimRightFunc(text, unicode.IsSpace) }),
	}, {
		usage:   "trimPrefix(text, prefix)",
		summary: "Removes the prefix, if the text starts with it.",
		example: `trimPrefix("act_123", "act_")`, result: "123",
		form: plain2(strings.TrimPrefix),
	}, {
		usage:   "trimSuffix(text, suffix)",
		summary: "Removes the suffix, if the text ends with it.",
		example: `trimSuffix("report.csv", ".csv")`, result: "report",
		form: plain2(strings.TrimSuffix),
	}, {
		usage:   "contains(text, part)",
		summary: "Whether the part occurs in the text, like `part in text` and `text contains part`.",
		example: `contains("Brand_DE", "DE")`, result: "true",
		form: plain2(strings.Contains),
	}, {
		usage: "startswith(text, prefix)", aliases: "startsWith hasPrefix",
		summary: "Whether the text starts with the prefix, or with one of a list of them.",
		example: `"Brand_DE".startswith(("Generic", "Brand"))`, result: "true",
		form: withAnyOf(plain2(strings.HasPrefix)),
	}, {
		usage: "endswith(text, suffix)", aliases: "endsWith hasSuffix",
		summary: "Whether the text ends with the suffix, or with one of a list of them.",
		example: `"Brand_DE" endsWith "_AT"`, result: "false",
		form: withAnyOf(plain2(strings.HasSuffix)),
	}, {
		usage:   "indexOf(text, part)",
		summary: "The position of the part's first occurrence, in characters from 0, or -1.",
		example: `indexOf("école_fr", "_")`, result: "5",
		form: finder(strings.Index),
	}, {
		usage:   "lastIndexOf(text, part)",
		summary: "Like `indexOf`, for the last occurrence.",
		example: `lastIndexOf("a_b_c", "_")`, result: "3",
		form: finder(strings.LastIndex),
	}, {
		usage:   "replace(text, old, new, count?)",
		summary: "Replaces every occurrence, or the first `count`.",
		example: `"a b c".replace(" ", "_")`, result: "a_b_c",
		form: fn4(replace).inserts(2).or(-1),
	}, {
		usage:   "repeat(text, times)",
		summary: "The text several times over.",
		example: `repeat("ab", 3)`, result: "ababab",
		form: fn2(repeat),
	}, {
		usage:   "zfill(text, width)",
		summary: "Pads with zeros on the left, after any sign. An empty cell stays empty.",
		example: `"42".zfill(5)`, result: "00042",
		form: fn2(zfill),
	}, {
		usage:   "reverse(text)",
		summary: "The characters from last to first.",
		example: `reverse("été!")`, result: "!été",
		form: fn1(reverse),
	}}
}

const (
	maxTextBytes = 64 << 20 // as much as a file's record may hold
	// A function may lengthen any text to freeTextBytes, and a long one maxGrowth times.
	freeTextBytes = 64 << 10
	maxGrowth     = 16
)

var (
	errTextTooLong = errors.New("the text would be longer than 64 MiB; make a shorter one")
	errTextGrows   = errors.New("the text would grow past 64 KiB and to over 16 times its length; make a shorter one")
)

// mayGrow reports whether a function may make a text of that size from another, and fails the row if not.
func (w *work) mayGrow(from string, size int64) bool {
	switch {
	case size > max(freeTextBytes, maxGrowth*int64(len(from))):
		w.failWith(errTextGrows)
	case size > maxTextBytes:
		w.failWith(errTextTooLong)
	default:
		return true
	}
	w.Bytes = w.Bytes[:0]
	return false
}

func toText(b *binder, args []value) value {
	v := b.asText(args[0])
	if v.kind != kindUnknown {
		v.kind, v.fromCells = kindText, false
	}
	return v
}

func length(b *binder, args []value) value {
	if args[0].isJSON() {
		return counter(jsonLength).bind(b, []value{*args[0].json})
	}
	if args[0].kind == kindList {
		return counter(list.len).bind(b, args)
	}
	return counter(utf8.RuneCountInString).bind(b, args)
}

func counter[T comparable](count func(T) int) form {
	return fn1(func(_ *work, x T) scalar.Number { return whole(count(x)) })
}

func stripper(trim func(text, characters string) string, trimSpace func(string) string) form {
	return plain2(func(text, characters string) string {
		if characters == omitted {
			return trimSpace(text)
		}
		return trim(text, characters)
	}).or(omitted)
}

// withAnyOf lets the second argument of a test be a list, of which any item may pass.
func withAnyOf(test form) form {
	return form{2, 2, func(b *binder, args []value) value {
		if args[1].items == nil {
			return test.bind(b, args)
		}
		var tests []value
		for _, item := range args[1].items {
			tests = append(tests, test.bind(b, []value{args[0], item}))
		}
		return b.anyOf(tests)
	}}
}

func finder(find func(text, part string) int) form {
	return plain2(func(text, part string) scalar.Number {
		if at := find(text, part); at >= 0 {
			return whole(utf8.RuneCountInString(text[:at]))
		}
		return whole(-1)
	})
}

func replace(w *work, text, old, replacement string, count int) string {
	if old == "" && text != "" {
		if !w.mayGrow(text, int64(len(text))+int64(len(text)+1)*int64(len(replacement))) {
			return ""
		}
		return strings.Replace(text, old, replacement, count)
	}
	rest := text
	for ; count != 0 && rest != ""; count-- {
		at := strings.Index(rest, old)
		if at < 0 {
			break
		}
		w.add(rest[:at])
		w.add(replacement)
		if rest = rest[at+len(old):]; !w.mayGrow(text, int64(len(w.Bytes)+len(rest))) {
			return ""
		}
	}
	if len(w.Bytes) == 0 {
		return rest
	}
	w.add(rest)
	return w.Done()
}

func repeat(w *work, text string, times int) string {
	if text == "" || !w.mayGrow(text, int64(len(text))*int64(times)) {
		return ""
	}
	for range times {
		w.add(text)
	}
	return w.Done()
}

func zfill(w *work, text string, width int) string {
	if text == "" || !w.mayGrow(text, int64(width)) {
		return ""
	}
	zeros := width - utf8.RuneCountInString(text)
	if text[0] == '-' || text[0] == '+' {
		w.add(text[:1])
		text = text[1:]
	}
	w.add(strings.Repeat("0", max(zeros, 0)))
	w.add(text)
	return w.Done()
}

func reverse(w *work, text string) string {
	for text != "" {
		last := offsetOf(text, -1)
		w.add(text[last:])
		text = text[:last]
	}
	return w.Done()
}
