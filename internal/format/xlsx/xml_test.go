package xlsx

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
)

// scanned returns a document's elements, attributes and text in one line, read through a window of some size.
func scanned(document string, window int) (string, error) {
	s := &scanner{in: strings.NewReader(document), window: make([]byte, window)}
	var out []byte
	for {
		switch t := s.next(); t {
		case noToken:
			return string(out), s.err
		case startToken:
			out = append(out, "\x00"+s.name...)
			for _, a := range s.attributes {
				out = fmt.Appendf(out, " %s=%q", a.name, s.appendDecoded(nil, a.value, textToken))
			}
			out = append(out, 1)
		case endToken:
			out = append(out, 2)
		case textToken, cdataToken:
			if s.depth() > 0 {
				out = s.appendDecoded(out, s.text, t)
			}
		case ignoredToken:
		}
	}
}

var errNotInWorkbooks = errors.New("the scanner is not meant to read this")

// decoded is scanned by way of encoding/xml.
func decoded(document string) (string, error) {
	d := xml.NewDecoder(strings.NewReader(document))
	var out []byte
	for depth := 0; ; {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return string(out), nil
		}
		if err != nil {
			return "", err
		}
		switch t := token.(type) {
		case xml.StartElement:
			out, depth = append(out, "\x00"+t.Name.Local...), depth+1
			for _, a := range t.Attr {
				if a.Name.Space != "xmlns" {
					out = fmt.Appendf(out, " %s=%q", a.Name.Local, a.Value)
				}
				if strings.Contains(a.Name.Local, ":") || a.Value == "xmlns" {
					return "", errNotInWorkbooks
				}
			}
			if out = append(out, 1); strings.Contains(t.Name.Local, ":") || depth >= maxDepth || len(document) > maxNameSize {
				return "", errNotInWorkbooks
			}
		case xml.EndElement:
			out, depth = append(out, 2), depth-1
		case xml.CharData:
			if depth > 0 {
				out = append(out, t...)
			}
		case xml.Directive:
			return "", errNotInWorkbooks
		}
	}
}

// FuzzScanner checks that the size of the window does not matter, and that what encoding/xml reads is read the same.
func FuzzScanner(f *testing.F) {
	for _, seed := range []string{
		`<?xml version="1.0"?>` + "\r\n" + `<a xmlns="u" xmlns:r='v'><row r="1"><c r = 'A1' t="s"><v>0</v></c><c/></row ></a>` + "\n",
		`<x:a x:b="&lt;&#10;>/"><x:t xml:space="preserve"> K&#xF6;ln &amp;amp; é` + "\r\n\r" + `&#13;</x:t><x:e /></x:a>`,
		`<a>1<!-- <b> -->2<![CDATA[<c>&amp;]]]]><?p <d> ?>3</a>`,
	} {
		f.Add(seed, uint8(0))
	}
	f.Fuzz(func(t *testing.T, document string, window uint8) {
		got, err := scanned(document, len(document)+1)
		small, smallErr := scanned(document, int(window)+1)
		if (err == nil) != (smallErr == nil) || err == nil && small != got {
			t.Fatalf("got %q and %v, but through a small window %q and %v", got, err, small, smallErr)
		}
		// encoding/xml lets a reference to half a surrogate pair pass as U+FFFD.
		if want, wantErr := decoded(document); wantErr == nil && !strings.Contains(want, "\uFFFD") && (err != nil || got != want) {
			t.Fatalf("got %q and %v, want %q", got, err, want)
		}
	})
}

func TestMalformedXMLIsRefused(t *testing.T) {
	const whole = `<a b="1"><c>x&amp;y</c><!-- z --><d/></a>`
	documents := []string{
		`<a></b>`, `</a>`, `<a b></a>`, `<a b=1></a>`, `<a b="<"></a>`, `<a>&x;</a>`, `<a>&amp</a>`, `<a>&#xD800;</a>`,
		"<a>\xff</a>", `<!DOCTYPE a><a/>`, `< a/>`, `<a/ >`, `<a>1 < 2</a>`, strings.Repeat("<a>", 999) + strings.Repeat("</a>", 999),
	}
	for size := 1; size < len(whole); size++ {
		documents = append(documents, whole[:size])
	}
	for _, document := range documents {
		if got, err := scanned(document, 8); err == nil {
			t.Errorf("%q was read as %q", document, got)
		}
	}
}
