package remote

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// Session is a connection to an SFTP server.
type Session struct {
	*sftp.Client
	connection net.Conn
}

// Close cuts the connection.
func (s *Session) Close() error { return s.connection.Close() }

// CloseOn cuts the connection if ctx ends before stop is called. Nothing else stops a call to the server.
func (s *Session) CloseOn(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, func() { _ = s.Close() })
}

// SFTP signs in to the address's server, which must be in known_hosts. The context bounds only that; later calls need
// [Session.CloseOn]. Show its errors through [Address.Explain].
func (a Address) SFTP(ctx context.Context) (*Session, error) {
	server := url.URL{Host: a.Host}
	hostPort := net.JoinHostPort(server.Hostname(), cmp.Or(server.Port(), "22"))
	settings := &ssh.ClientConfig{User: a.login.Username()}
	if err := trustKnownHost(settings, hostPort); err != nil {
		return nil, err
	}
	signIn, closeAgent, err := a.signIn(ctx)
	if err != nil {
		return nil, err
	}
	defer closeAgent()
	settings.Auth = signIn
	connection, err := new(net.Dialer).DialContext(ctx, "tcp", hostPort)
	if err != nil {
		return nil, err
	}
	s := &Session{connection: connection}
	defer s.CloseOn(ctx)()
	secured, channels, requests, err := ssh.NewClientConn(connection, hostPort, settings)
	if err == nil {
		s.Client, err = sftp.NewClient(ssh.NewClient(secured, channels, requests))
	}
	if err == nil {
		return s, nil
	}
	_ = s.Close()
	if strings.Contains(err.Error(), "unable to authenticate") { // the library has no type for it
		err = errors.New("the server refuses the sign-in; check the user, and the password or the key in WEFT_SSH_KEY")
	}
	return nil, cmp.Or(context.Cause(ctx), err)
}

// signIn returns the ways to sign in: the address's password, the key that WEFT_SSH_KEY names, or both. Without
// either, it is the keys that ssh would try.
func (a Address) signIn(ctx context.Context) (methods []ssh.AuthMethod, closeAgent func(), err error) {
	closeAgent = func() {}
	if path := os.Getenv("WEFT_SSH_KEY"); path != "" {
		key, err := readKey(path)
		if err != nil { // the cause would repeat the value, which may be the key itself
			return nil, nil, errors.New("WEFT_SSH_KEY must name a readable file that holds a private key without a passphrase")
		}
		methods = append(methods, ssh.PublicKeys(key))
	}
	if password, given := a.login.Password(); given {
		answer := func(_, _ string, questions []string, _ []bool) ([]string, error) {
			return slices.Repeat([]string{password}, len(questions)), nil
		}
		methods = append(methods, ssh.Password(password), ssh.KeyboardInteractive(answer))
	}
	if methods != nil {
		return methods, closeAgent, nil
	}
	var keys []ssh.Signer
	if socket := os.Getenv("SSH_AUTH_SOCK"); socket != "" {
		if connection, err := new(net.Dialer).DialContext(ctx, "unix", socket); err == nil {
			closeAgent = func() { _ = connection.Close() }
			context.AfterFunc(ctx, closeAgent)
			keys, _ = agent.NewClient(connection).Signers()
		}
	}
	for _, name := range []string{"id_ed25519", "id_ecdsa", "id_rsa"} {
		if key, err := readKey(sshFile(name)); err == nil {
			keys = append(keys, key)
		}
	}
	return []ssh.AuthMethod{ssh.PublicKeys(keys...)}, closeAgent, nil
}

func readKey(path string) (ssh.Signer, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return ssh.ParsePrivateKey(text)
}

// sshFile returns the path of a file in the user's .ssh folder, or nothing if the user has no home.
func sshFile(name string) string {
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".ssh", name)
}
