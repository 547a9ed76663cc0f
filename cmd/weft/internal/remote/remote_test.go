package remote_test

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/cmd/weft/internal/remote"
	"github.com/weft/weft/cmd/weft/internal/remote/remotetest"
	"github.com/weft/weft/cmd/weft/internal/secret"
)

func parse(text string) (remote.Address, error) {
	secrets := new(secret.Set)
	text, err := secrets.ExpandAddress(text)
	if err != nil {
		return remote.Address{}, err
	}
	return remote.Parse(text, secrets)
}

func TestAddressesShowNoPassword(t *testing.T) {
	t.Setenv("PASSWORD", "hunter/2@ #?%")
	t.Setenv("WHOLE", "sftp://ann:hunter2@host:2222/in/a@b.csv")
	for text, want := range map[string]string{
		"s3://bucket/a?/100%#.csv":            "s3://bucket/a?/100%#.csv",
		"sftp://ann:${PASSWORD}@host/~/*.csv": "sftp://ann@host/~/*.csv",
		"${WHOLE}":                            "sftp://ann@host:2222/in/a@b.csv",
		"sftp://ann:hunter/2@host/a.csv":      "not a whole address",
		"sftp://ann:12/hunter@host/a.csv":     "has no user",
		"s3://key:hunter2@bucket/a.csv":       "AWS_ACCESS_KEY_ID",
		"s3://bucket/":                        "not a whole address",
		"ftp://ann:hunter2@host/a.csv":        "starts with ftp://",
	} {
		a, err := parse(text)
		got := a.String()
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) || strings.Contains(got+secret.Redact(text), "hunter") {
			t.Errorf("%s gives %s and %s, want %s", text, got, secret.Redact(text), want)
		}
	}
}

func TestS3TakesKeysFromTheEnvironmentOrAFile(t *testing.T) {
	bucket := remotetest.S3(t)
	connect := func() error {
		a, _ := parse(bucket.URL + "/a.csv")
		client, err := a.S3()
		if err == nil {
			_, err = client.ListBuckets(t.Context())
		}
		if err != nil {
			return a.Explain(err)
		}
		return nil
	}
	if err := connect(); err != nil {
		t.Fatal(err)
	}
	keys := filepath.Join(t.TempDir(), "credentials")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", keys)
	t.Setenv("AWS_CONFIG_FILE", keys+".none")
	for _, name := range []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_PROFILE"} {
		t.Setenv(name, "")
	}
	if err := connect(); err == nil || !strings.Contains(err.Error(), "Check AWS_ACCESS_KEY_ID") {
		t.Errorf("without keys: %v", err)
	}
	_ = os.WriteFile(keys, []byte("[default]\naws_access_key_id="+remotetest.AccessKey+"\naws_secret_access_key="+remotetest.SecretKey), 0o600)
	if err := connect(); err != nil {
		t.Error(err)
	}
}

func TestSFTPChecksKnownHosts(t *testing.T) {
	other := remotetest.SFTP(t)
	otherHosts, _ := os.ReadFile(os.Getenv("WEFT_KNOWN_HOSTS"))
	folder := remotetest.SFTP(t)
	connect := func(url, want string) {
		t.Helper()
		a, _ := parse(url + "/a.csv")
		session, err := a.SFTP(t.Context())
		if err == nil {
			_ = session.Close()
		}
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	connect(folder.URL, "")
	connect(other.URL, "not in known_hosts")

	ownHosts, _ := os.ReadFile(os.Getenv("WEFT_KNOWN_HOSTS"))
	name, _, _ := strings.Cut(string(ownHosts), " ")
	_, otherKey, _ := strings.Cut(string(otherHosts), " ")
	_ = os.WriteFile(os.Getenv("WEFT_KNOWN_HOSTS"), []byte(name+" "+otherKey+"\n"+string(otherHosts)), 0o600)
	connect(folder.URL, "not the one at")
	connect(other.URL, "refuses the sign-in")
}

func TestSFTPGivesUpOnASilentAgent(t *testing.T) {
	a, _ := parse(remotetest.SFTP(t).URL + "/a.csv")
	silent, err := new(net.ListenConfig).Listen(t.Context(), "unix", filepath.Join(t.TempDir(), "agent"))
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	t.Setenv("SSH_AUTH_SOCK", silent.Addr().String())
	t.Setenv("WEFT_SSH_KEY", "")
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := a.SFTP(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the end of the time limit", err)
	}
}
