package remote

import (
	"errors"
	"fmt"
	"net"
	"os"
	"slices"

	hostkeys "github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// trustKnownHost makes a client accept only the keys that known_hosts has for a server.
func trustKnownHost(settings *ssh.ClientConfig, hostPort string) error {
	files := []string{os.Getenv("WEFT_KNOWN_HOSTS")}
	if files[0] == "" {
		files = slices.DeleteFunc([]string{sshFile("known_hosts"), "/etc/ssh/ssh_known_hosts"}, func(path string) bool {
			_, err := os.Stat(path)
			return err != nil
		})
	}
	check, err := knownhosts.New(files...)
	if err != nil {
		return fmt.Errorf("cannot read the known hosts: %w", err)
	}
	// A server has several keys, and might show one that known_hosts lacks unless the known kinds come first.
	if known := hostkeys.HostKeyAlgorithms(check, hostPort); known != nil {
		settings.HostKeyAlgorithms = slices.Concat(known, ssh.SupportedAlgorithms().HostKeys)
	}
	settings.HostKeyCallback = func(name string, at net.Addr, key ssh.PublicKey) error {
		err := check(name, at, key)
		mismatch, ok := errors.AsType[*knownhosts.KeyError](err)
		switch host, port, _ := net.SplitHostPort(hostPort); {
		case !ok:
			return err
		case len(mismatch.Want) > 0:
			return fmt.Errorf("the server's key is %s, not the one at %s:%d; if its owner confirms the change, replace that line",
				ssh.FingerprintSHA256(key), mismatch.Want[0].Filename, mismatch.Want[0].Line)
		default:
			return fmt.Errorf("the server is not in known_hosts; if its owner confirms the key %s, run "+
				"`ssh-keyscan -p %s %s >> ~/.ssh/known_hosts`", ssh.FingerprintSHA256(key), port, host)
		}
	}
	return nil
}
