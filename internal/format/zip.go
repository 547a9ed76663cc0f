package format

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/phrase"
)

// A member is unpacked into a temporary file, so a small archive must not fill the disk. Reports unpack to some 5 to 30
// times their size.
const (
	baseUnzipped = 256 << 20
	maxZipGrowth = 200
)

// zipFormat is the format setting for an archive whose name does not say that it is one.
const zipFormat = "zip"

func (s Settings) namesZip() bool {
	return strings.EqualFold(strings.TrimPrefix(s.Format, "."), zipFormat)
}

// unzip makes the file's bytes those of the member that s chooses, if the file is an archive. It returns the format that
// is named for the bytes.
func (f *File) unzip(s Settings) (named string, err error) {
	name := f.bytes.Name
	if s.namesZip() {
		s.Format = ""
	} else if !strings.EqualFold(path.Ext(name), "."+zipFormat) {
		return s.Format, nil
	}
	whole, err := f.bytes.Whole()
	if err != nil {
		return "", err
	}
	explain := func(err error) error {
		return fmt.Errorf("%s: cannot unpack it as .zip: %w; download it again, or rename it if it is no archive", name, err)
	}
	archive, err := zip.NewReader(whole, whole.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no member is ever written under its name
		return "", explain(err)
	}
	archive.RegisterDecompressor(zip.Deflate, func(r io.Reader) io.ReadCloser { return flate.NewReader(input.Buffered(r)) })
	member, err := chooseMember(archive.File, s.Member)
	if err != nil {
		return "", fmt.Errorf("%s %w", name, err)
	}
	const encrypted = 1
	switch limit := baseUnzipped + maxZipGrowth*uint64(whole.Size()); {
	case member.Flags&encrypted != 0:
		return "", fmt.Errorf("%s has a password; unpack it first", name)
	case member.UncompressedSize64 > limit: // the reader stops a member that grows past its stated size
		return "", fmt.Errorf("%s unpacks to over %d MiB, which is the limit for an archive of its size; unpack it first",
			name, limit>>20)
	}
	unpacked, err := member.Open()
	if err != nil {
		return "", explain(err)
	}
	ahead := input.ReadAhead(explained{unpacked, explain})
	f.bytes = input.New(name+"/"+strings.ToValidUTF8(member.Name, "\uFFFD"), ahead)
	f.closers = slices.Insert(f.closers, 0, io.Closer(ahead), io.Closer(f.bytes))
	return s.Format, nil
}

// chooseMember returns the one file that is wanted: by its path or name, by a pattern of either, or as the only data.
func chooseMember(members []*zip.File, wanted string) (*zip.File, error) {
	var names []string
	var exact, matching []*zip.File
	for _, member := range members {
		base := path.Base(member.Name)
		if member.FileInfo().IsDir() || strings.HasPrefix(base, ".") || strings.HasPrefix(base, "~$") {
			continue
		}
		names = append(names, member.Name)
		byPath, _ := path.Match(wanted, member.Name)
		byName, _ := path.Match(wanted, base)
		if wanted == member.Name {
			exact = append(exact, member)
		} else if wanted == base || byPath || byName || wanted == "" && !isDocument(base) {
			matching = append(matching, member)
		}
	}
	switch {
	case len(exact) == 1:
		return exact[0], nil
	case len(exact) == 0 && len(matching) == 1:
		return matching[0], nil
	case len(names) == 0:
		return nil, errors.New("holds no file")
	case wanted == "":
		return nil, fmt.Errorf("holds %d data files; set member to %s", len(matching), phrase.QuoteAll(names, "or"))
	}
	return nil, fmt.Errorf("holds %d files that match member = %q; set it to %s",
		len(exact)+len(matching), wanted, phrase.QuoteAll(names, "or"))
}

// isDocument recognises what comes along with data for people to read.
func isDocument(name string) bool {
	name = strings.ToLower(name)
	return slices.Contains([]string{"readme", "license", "licence"}, strings.TrimSuffix(name, path.Ext(name))) ||
		slices.Contains([]string{".pdf", ".md", ".html", ".doc", ".docx", ".png", ".jpg"}, path.Ext(name))
}
