package mem

// prefetch is in assembly because Go has no way to ask for the instruction, which every amd64 processor has.
//
//go:noescape
func prefetch(pointers []*byte, size int)
