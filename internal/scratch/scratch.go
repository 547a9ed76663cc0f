// Package scratch makes temporary files that leave nothing behind.
package scratch

import "os"

// File is a temporary file that only its user can read. Where the system allows, it has no name from the start, so
// that not even a kill leaves it behind.
type File struct {
	*os.File
	named bool
}

// Create makes a file in a folder; "" stands for the system's temporary folder.
func Create(dir string) (*File, error) {
	file, err := os.CreateTemp(dir, "weft-")
	if err != nil {
		return nil, err
	}
	return &File{file, os.Remove(file.Name()) != nil}, nil
}

// Discard closes and removes the file. It ignores errors, because nothing in the file is wanted.
func (f *File) Discard() {
	_ = f.Close()
	if f.named {
		_ = os.Remove(f.Name())
	}
}
