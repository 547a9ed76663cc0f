// Package remotetest starts real S3 and SFTP servers for one test, on loopback, and points the environment at them.
// Where a server's program is not installed, it skips the test.
package remotetest

import (
	"cmp"
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// The keys of the S3 server.
const (
	AccessKey = "weft-access-4711"
	SecretKey = "weft-secret-0815-key"
)

// Bucket is an empty bucket.
type Bucket struct {
	// URL is s3://NAME.
	URL, Name string
	Client    *minio.Client
}

// S3 starts MinIO: the program at WEFT_TEST_MINIO, or else minio on the PATH.
func S3(t testing.TB) Bucket {
	t.Helper()
	program, err := exec.LookPath(cmp.Or(os.Getenv("WEFT_TEST_MINIO"), "minio"))
	if err != nil {
		t.Skip("this needs MinIO: put minio on the PATH or name it in WEFT_TEST_MINIO, as .ci/run does")
	}
	listener := listen(t) // only to have the system pick a port
	address, dir := listener.Addr().String(), t.TempDir()
	must(t, listener.Close())
	server := exec.Command(program, "server", "--quiet", "--address", address, filepath.Join(dir, "data"))
	server.Env = []string{
		"HOME=" + dir, "MINIO_ROOT_USER=" + AccessKey, "MINIO_ROOT_PASSWORD=" + SecretKey,
		"MINIO_BROWSER=off", "MINIO_UPDATE=off", "MINIO_CI_CD=on",
	}
	must(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": "http://" + address, "AWS_ENDPOINT_URL_S3": "", "AWS_REGION": "us-east-1",
		"AWS_ACCESS_KEY_ID": AccessKey, "AWS_SECRET_ACCESS_KEY": SecretKey, "AWS_SESSION_TOKEN": "",
	} {
		t.Setenv(name, value)
	}
	client, err := minio.New(address, &minio.Options{
		Creds: credentials.NewStaticV4(AccessKey, SecretKey, ""), Region: "us-east-1", Transport: &http.Transport{},
	})
	must(t, err)
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(50 * time.Millisecond) {
		err := client.MakeBucket(t.Context(), "reports", minio.MakeBucketOptions{})
		if err == nil || time.Now().After(deadline) {
			must(t, err)
			return Bucket{"s3://reports", "reports", client}
		}
	}
}

// Folder is an empty folder on an SFTP server.
type Folder struct {
	// URL is sftp://USER@HOST:PORT/DIR, and Dir is the same folder on the local disk.
	URL, Dir string

	mu       sync.Mutex
	sessions []*net.TCPConn
}

// SFTP serves a folder with OpenSSH's sshd, which it runs once for each connection.
func SFTP(t testing.TB) *Folder {
	t.Helper()
	program, err := exec.LookPath("/usr/sbin/sshd")
	if err != nil {
		t.Skip("this needs OpenSSH's server: install openssh-server, as .ci/run does")
	}
	if os.Getuid() == 0 { // sshd then wants the empty folder that its service would make
		must(t, os.MkdirAll("/run/sshd", 0o755))
	}
	me, err := user.Current()
	must(t, err)
	listener, dir := listen(t), t.TempDir()
	write := func(name string, content []byte) string {
		must(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
		return filepath.Join(dir, name)
	}
	hostKey, hostPublic := newKey(t)
	userKey, userPublic := newKey(t)
	settings := write("sshd_config", fmt.Appendf(nil, "HostKey %q\nAuthorizedKeysFile %q\nStrictModes no\nUsePAM no\n"+
		"PasswordAuthentication no\nKbdInteractiveAuthentication no\nDisableForwarding yes\n"+
		"Subsystem sftp internal-sftp\nForceCommand internal-sftp\n",
		write("host_key", hostKey), write("authorized_keys", ssh.MarshalAuthorizedKey(userPublic))))
	t.Setenv("WEFT_SSH_KEY", write("user_key", userKey))
	t.Setenv("WEFT_KNOWN_HOSTS", write("known_hosts", []byte(knownhosts.Line([]string{listener.Addr().String()}, hostPublic))))

	f := &Folder{Dir: t.TempDir()}
	f.URL = fmt.Sprintf("sftp://%s@%s%s", me.Username, listener.Addr(), f.Dir)
	var accepting, running sync.WaitGroup
	accepting.Go(func() {
		for connection, err := listener.AcceptTCP(); err == nil; connection, err = listener.AcceptTCP() {
			f.mu.Lock()
			f.sessions = append(f.sessions, connection)
			f.mu.Unlock()
			running.Go(func() { serve(connection, exec.Command(program, "-i", "-e", "-f", settings)) })
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		accepting.Wait()
		f.Cut()
		running.Wait()
	})
	return f
}

func serve(connection *net.TCPConn, server *exec.Cmd) {
	defer connection.Close()
	if socket, err := connection.File(); err == nil {
		defer socket.Close()
		server.Stdin, server.Stdout = socket, socket
		_ = server.Run()
	}
}

// Cut breaks every connection that is open.
func (f *Folder) Cut() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, connection := range f.sessions {
		_, _ = connection.CloseRead(), connection.CloseWrite()
	}
	f.sessions = nil
}

func newKey(t testing.TB) (private []byte, public ssh.PublicKey) {
	publicPart, privatePart, err := ed25519.GenerateKey(nil)
	must(t, err)
	block, err := ssh.MarshalPrivateKey(privatePart, "")
	must(t, err)
	public, err = ssh.NewPublicKey(publicPart)
	must(t, err)
	return pem.EncodeToMemory(block), public
}

func listen(t testing.TB) *net.TCPListener {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	return listener
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
