// Package remote connects to the servers that hold files, S3 and SFTP, for sources and destinations alike.
package remote

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/secret"
)

// The schemes of an [Address].
const (
	S3   = "s3"
	SFTP = "sftp"
)

// Address is s3://BUCKET/KEY or sftp://USER:PASSWORD@HOST:PORT/PATH.
type Address struct {
	Scheme string
	// Host is the bucket, or the server with its port if one is given.
	Host string
	// Path is as the server takes it: a key, an absolute path, or for sftp://HOST/~/PATH a relative one. It is not
	// unescaped, so ?, # and % stand for themselves.
	Path string

	login   *url.Userinfo
	secrets *secret.Set
}

// IsAddress reports whether a text has a scheme, supported or not, and so must never be taken for a local path.
func IsAddress(text string) bool { return strings.Contains(text, "://") }

// Parse reads an address whose variables [secret.Set.ExpandAddress] has expanded into secrets. It connects to nothing.
// Its errors are the end of a sentence that starts with the name of the setting, and show no more than the scheme.
func Parse(text string, secrets *secret.Set) (Address, error) {
	scheme, rest, _ := strings.Cut(text, "://")
	authority, path, _ := strings.Cut(rest, "/")
	a := Address{Scheme: strings.ToLower(scheme), Path: path, secrets: secrets}
	example := map[string]string{S3: "s3://bucket/folder/name.csv", SFTP: "sftp://user@host/folder/name.csv"}[a.Scheme]
	if example == "" {
		return a, fmt.Errorf("starts with %s://, which weft does not support there; write a local path, s3:// or sftp://", scheme)
	}
	server, err := url.Parse("//" + authority)
	if err != nil || server.Host == "" || strings.ContainsAny(authority, "?#") || path == "" || strings.HasSuffix(path, "/") {
		return a, fmt.Errorf("is not a whole address; write one such as %q", example)
	}
	a.Host, a.login = server.Host, server.User
	switch {
	case a.Scheme == S3 && (a.login != nil || server.Port() != ""):
		return a, errors.New("has more than a bucket and a key; give the rest in AWS_ACCESS_KEY_ID, " +
			"AWS_SECRET_ACCESS_KEY and AWS_ENDPOINT_URL")
	case a.Scheme == S3:
	case a.login.Username() == "":
		return a, fmt.Errorf("has no user; write one such as %q, and any / in a password as %%2F", example)
	case strings.HasPrefix(path, "~/"):
		a.Path = path[len("~/"):]
	default:
		a.Path = "/" + path
	}
	return a, nil
}

// At returns the address of another path on the same server.
func (a Address) At(path string) Address {
	a.Path = path
	return a
}

// String leaves out the password, so it may be shown and stored.
func (a Address) String() string {
	if a.Scheme == S3 {
		return "s3://" + a.Host + "/" + a.Path
	}
	path := a.Path
	if !strings.HasPrefix(path, "/") {
		path = "/~/" + path
	}
	return "sftp://" + a.login.Username() + "@" + a.Host + path
}

// Explain rewords an error of the server or its client so that it can be shown.
func (a Address) Explain(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return fmt.Errorf("%s: %s%s", a, a.secrets.Hide(err.Error()), s3Advice(err))
}
