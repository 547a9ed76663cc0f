package remote

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"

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
	settings.HostKeyAlgorithms = knownAlgorithms(check, hostPort)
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

// knownAlgorithms puts first the kinds of key that are known for a server. A server has several keys, and might
// otherwise show one that known_hosts lacks.
func knownAlgorithms(check ssh.HostKeyCallback, hostPort string) (algorithms []string) {
	// The library lists a server's keys only in the error for a key that is not among them.
	stranger, _ := ssh.NewPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize))
	mismatch, ok := errors.AsType[*knownhosts.KeyError](check(hostPort, &net.TCPAddr{}, stranger))
	if !ok || len(mismatch.Want) == 0 {
		return nil
	}
	for _, known := range mismatch.Want {
		if known.Key.Type() == ssh.KeyAlgoRSA {
			algorithms = append(algorithms, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256)
		}
		algorithms = append(algorithms, known.Key.Type())
	}
	return append(algorithms, ssh.SupportedAlgorithms().HostKeys...)
}
