// Package extracts is the versioned store of a project's data, and the choice of extracts for a script. A program that
// only runs scripts needs [Catalog] and the types that it names. The rest is the store, whose files docs/storage.md
// describes.
//
// Each stream has a folder. In it, each revision of an extract has a folder that never changes, and a journal says
// which of them count. The journal only grows, by one line for each change.
//
// Rows go in through [Store.Lock], [Writer.Begin], [Draft.Write] and [Draft.Commit]; draft.go explains why that is safe.
// They come out through [Library.Snapshot], [Snapshot.Choose] and [Extract.Table]. A reader takes no lock. It notes
// where the journal ends and reads backwards only as far as it must, so finding the latest extract costs the same among
// ten thousand as among ten.
package extracts
