package server

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/scheduler"
	"github.com/weft/weft/cmd/weft/internal/web"
	"github.com/weft/weft/internal/durable"
)

// storedToken returns the token of a store and its file. It makes a new one if there is none, or if other users could
// have read it, as in a copy that has lost its permissions.
func storedToken(ctx context.Context, store string) (token, path string, err error) {
	unlock, err := durable.OnDisk(store).Lock(ctx, scheduler.StateDir)
	if err != nil {
		return "", "", err
	}
	defer unlock()
	path = filepath.Join(store, scheduler.StateDir, "token")
	text, err := os.ReadFile(path)
	if token = strings.TrimSpace(string(text)); errors.Is(err, fs.ErrNotExist) || err == nil && (token == "" || !isPrivate(path)) {
		token = rand.Text()
		err = writePrivate(path, token+"\n")
	}
	if err != nil {
		return "", "", fmt.Errorf("cannot keep the web page's token: %w; set %s", err, web.TokenVariable)
	}
	return token, path, nil
}

// isPrivate is always true on Windows, where a file has the permissions of its folder.
func isPrivate(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && (info.Mode().Perm()&0o077 == 0 || runtime.GOOS == "windows")
}

func writePrivate(path, text string) error {
	_ = os.Remove(path) // if it is still there, creating it fails
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
