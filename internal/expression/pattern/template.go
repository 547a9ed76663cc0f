package pattern

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/weft/weft/internal/phrase"
)

// Template is what to make of a match.
type Template []piece

// piece is some text, and then a group unless that is negative.
type piece struct {
	text  string
	group int
}

// GroupIndex returns the group that has this number or name.
func (p *Pattern) GroupIndex(name string) (int, error) {
	group, err := strconv.Atoi(name)
	if err != nil {
		group = p.SubexpIndex(name)
	}
	if group < 0 || group > p.NumSubexp() {
		return 0, fmt.Errorf("the pattern has no group %s; put (...) or (?P<name>...) around the part you want",
			phrase.Quote(name))
	}
	return group, nil
}

var reference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\\g<\w*>|\\\d\d?|\\.?|\$\d|\$\{\w+\}`)
})

// Template reads a replacement in which, as in Python, \1 and \g<name> stand for groups.
func (p *Pattern) Template(text string) (Template, error) {
	var t Template
	for {
		at := reference().FindStringIndex(text)
		if at == nil {
			return append(t, piece{strings.Clone(text), -1}), nil
		}
		next, found := piece{strings.Clone(text[:at[0]]), -1}, text[at[0]:at[1]]
		name := strings.Trim(strings.TrimPrefix(found, `\g`), `\$<>{}`)
		group, err := p.GroupIndex(name)
		switch escaped := map[string]string{`\\`: `\`, `\$`: "$", `\n`: "\n", `\t`: "\t"}[found]; {
		case escaped != "":
			next.text += escaped
		case found[0] == '$' && err == nil:
			return nil, fmt.Errorf("write `\\g<%s>` for that group, or `\\%s` for the text itself", name, found)
		case found[0] == '$':
			next.text += found
		case err != nil:
			return nil, err
		default:
			next.group = group
		}
		t, text = append(t, next), text[at[1]:]
	}
}

// Replace appends text with every match replaced. It gives up once fits refuses the length so far.
func (p *Pattern) Replace(dst []byte, text string, t Template, fits func(length int) bool) (_ []byte, ok bool) {
	rest := text
	for m := range p.all(text) {
		dst = append(dst, rest[:len(rest)-len(m.from())]...)
		for _, piece := range t {
			dst = append(append(dst, piece.text...), m.Group(piece.group)...)
			if !fits(len(dst)) {
				return nil, false
			}
		}
		rest = m.after()
	}
	return append(dst, rest...), true
}
