package source

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/secret"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/format/input"
)

const (
	// keptStderr is how much of a command's standard error is kept, and shownLines how much of that is shown.
	keptStderr = 64 << 10
	shownLines = 10
	// strayDelay is how long a command's children may hold its output open after it has ended.
	strayDelay = 5 * time.Second
	// minSecret is the length from which any value is taken for a secret, whatever its name.
	minSecret = 8
)

// listCommand gives what the stream's command writes to standard output.
func listCommand(_ context.Context, p Pull) ([]Delivery, error) {
	variables := []string{
		"WEFT_STREAM=" + p.Stream.Name, "WEFT_FROM=" + p.Window.From, "WEFT_TO=" + p.Window.To,
		"WEFT_SLOT=" + p.Date.Format(time.RFC3339), "WEFT_DATE=" + p.Date.Format(time.DateOnly),
	}
	return []Delivery{{About: extracts.Received{Name: p.Stream.Name}, Open: func(ctx context.Context) (Content, error) {
		run := func(stdout *bufio.Writer) error {
			return RunProgram(ctx, p.Dir, p.Stream.Command, variables, nil, stdout)
		}
		return Content{ReadCloser: input.Produced(run)}, nil
	}}}, nil
}

// RunProgram runs a command of weft.toml in dir, with some more environment variables, until it or ctx ends. Its error
// has the end of what the command has said, without secrets.
func RunProgram(ctx context.Context, dir string, command, variables []string, stdin io.Reader, stdout io.Writer) error {
	program, arguments := command[0], command[1:]
	cmd := exec.CommandContext(ctx, program, arguments...)
	var stderr tail
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, stdin, stdout, &stderr, strayDelay
	cmd.Env = append(cmd.Environ(), variables...)
	stopWithChildren(cmd)
	err := cmd.Run()
	if err == nil {
		return nil
	}
	said := lastLines(commandSecrets(dir, arguments).Hide(string(stderr)))
	if said != "" {
		said = ", and said:\n" + said
	}
	return fmt.Errorf("%s: %w%s", program, err, said)
}

// commandSecrets returns what a command may repeat and must not be shown. Nothing says which values are secret, so it
// is all arguments and environment variables that could be.
func commandSecrets(dir string, arguments []string) *secret.Set {
	secrets := new(secret.Set)
	for _, argument := range arguments {
		_, value, _ := strings.Cut(argument, "=")
		for _, text := range []string{argument, value} {
			if _, err := os.Stat(config.Path(dir, text)); err != nil && len(text) >= minSecret {
				secrets.Add(text)
			}
		}
	}
	harmless := []string{"PATH", "PWD", "OLDPWD", "HOME", "TMPDIR", "SHELL", "LANG", "TERM", "USER", "LOGNAME", "_"}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		telling := func(word string) bool { return strings.Contains(strings.ToUpper(name), word) }
		if len(value) >= minSecret && !slices.Contains(harmless, name) ||
			len(value) >= minSecret/2 && slices.ContainsFunc([]string{"KEY", "TOKEN", "SECRET", "PASS", "AUTH"}, telling) {
			secrets.Add(value)
		}
	}
	return secrets
}

// tail keeps the end of what is written to it, from the start of a line, so that no secret is cut in two.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	*t = append(*t, data...)
	if len(*t) > 2*keptStderr {
		_, rest, _ := strings.Cut(string((*t)[len(*t)-keptStderr:]), "\n")
		*t = tail(rest)
	}
	return len(data), nil
}

func lastLines(text string) string {
	const maxRunes = 300
	lines := slices.Collect(strings.Lines(strings.TrimSpace(text)))
	lines = lines[max(len(lines)-shownLines, 0):]
	for i, line := range lines {
		lines[i] = fmt.Sprintf("  %.*s", maxRunes, strings.TrimRight(line, "\r\n"))
	}
	return strings.Join(lines, "\n")
}
