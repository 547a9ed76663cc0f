package xlsx

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/phrase"
)

// The limits of a workbook's parts together, and also of the text of its sheet. Real workbooks unpack to some 5 to
// 30 times their size, so a small file that would take long is refused before it is read.
const (
	maxUnpacked   = 2 << 30
	baseUnpacked  = 256 << 20
	maxGrowth     = 200
	maxListedPart = 64 << 20 // styles, and the lists of sheets and relationships
)

// limitError says which limit a workbook is past.
type limitError string

func (e limitError) Error() string { return string(e) }

// archive is the zip file that holds a workbook's parts.
type archive struct {
	ctx   context.Context
	name  string
	parts map[string]*zip.File // by partKey
	limit int64                // on the unpacked bytes
}

func partKey(name string) string {
	return strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(name, `\`, "/")), "/")
}

func (a *archive) open(bytes *io.SectionReader) error {
	a.parts, a.limit = map[string]*zip.File{}, min(baseUnpacked+maxGrowth*bytes.Size(), maxUnpacked)
	zipped, err := zip.NewReader(bytes, bytes.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return err
	}
	zipped.RegisterDecompressor(zip.Deflate, func(r io.Reader) io.ReadCloser { return flate.NewReader(input.Buffered(r)) })
	// The zip reader stops a part that grows past its stated size.
	var size int64
	for _, part := range zipped.File {
		if size += int64(min(part.UncompressedSize64, maxUnpacked+1)); size > a.limit {
			return a.tooLarge()
		}
		a.parts[partKey(part.Name)] = part
	}
	return nil
}

func (a *archive) tooLarge() error {
	return limitError(fmt.Sprintf("it unpacks to over %d MiB, which is the limit for a workbook of its size", a.limit>>20))
}

// explain adds the file's name and what to do.
func (a *archive) explain(err error) error {
	if stopped := context.Cause(a.ctx); stopped != nil {
		return stopped
	}
	if _, ok := errors.AsType[limitError](err); ok {
		return fmt.Errorf("%s is too large: %w; save the table alone, or as CSV", a.name, err)
	}
	return fmt.Errorf("%s cannot be read as xlsx: %w; save it again as .xlsx without a password, "+
		"or set format if it is something else", a.name, err)
}

// scan calls use at the start of a part's root element, and then checks that the rest of the part is whole.
func (a *archive) scan(name string, limit uint64, use func(*scanner) error) error {
	part, ok := a.parts[partKey(name)]
	if !ok {
		return fmt.Errorf("it lacks the part %s", phrase.Quote(name))
	}
	if part.UncompressedSize64 > limit {
		return limitError(fmt.Sprintf("its part %s is over %d MiB", phrase.Quote(name), limit>>20))
	}
	unpacked, err := part.Open()
	if err != nil {
		return err
	}
	text, err := input.Text(input.ReadAhead(unpacked), nil)
	if err != nil {
		return err
	}
	defer text.Close()
	s := newScanner(input.Until(a.ctx, text))
	if !s.nextWithin(0) {
		return cmp.Or(s.err, errMalformed)
	}
	if err := use(s); err != nil {
		return err
	}
	s.skipFrom(0)
	return s.err
}

// eachLink visits the relationships of a part: the ID of each, the last word of its type, and the part it leads to.
func (a *archive) eachLink(part string, visit func(id, kind, target string)) error {
	folder, file := path.Split(part)
	return a.scan(folder+"_rels/"+file+".rels", maxListedPart, func(s *scanner) error {
		for s.nextWithin(1) {
			target := s.attribute("Target")
			if !path.IsAbs(target) {
				target = path.Join(folder, target)
			}
			visit(s.attribute("Id"), path.Base(s.attribute("Type")), partKey(target))
		}
		return nil
	})
}
