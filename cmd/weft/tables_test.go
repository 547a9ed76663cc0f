package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/url"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft/weft/cmd/weft/internal/database"
	"github.com/weft/weft/cmd/weft/internal/database/databasetest"
)

const rowsPerDay = 2000

// loading is a project whose history goes to the table t. Each round restates two of its three days.
type loading struct {
	folder
	address string
}

func newLoading(t *testing.T, address string) loading {
	return loading{newFolder(t, map[string]string{
		"weft.toml": "streams.ads = { history = { by = 'Date' }, export = [{ to = '${WAREHOUSE}', table = 't' }] }",
	}), address}
}

// fetch returns the command for a round. Now and then its pull has one more column, or finer numbers.
func (l loading) fetch(round int, address string) *exec.Cmd {
	pull := "Date,Round,Cost"
	for i := range round / 7 {
		pull += fmt.Sprint(",New", i)
	}
	for day := min(round, 1) + 1; day <= 3; day++ {
		row := fmt.Sprintf("\n2026-01-0%d,%d,1%s%s", day, round, strings.Repeat(".5", min(round/3, 1)), strings.Repeat(",x", round/7))
		pull += strings.Repeat(row, rowsPerDay)
	}
	slot := time.Date(2026, 2, 1+round, 0, 0, 0, 0, time.UTC).Format(time.RFC3339)
	cmd := l.command(pull+"\n", "fetch", "ads", "-", "--at", slot, "--scheduled")
	cmd.Env = append(cmd.Env, "WAREHOUSE="+address)
	return cmd
}

// store commits a round's pull, and leaves its export due.
func (l loading) store(round int) {
	if cmd := l.fetch(round, ""); exitStatus(cmd.Run()) != 1 || !strings.Contains(fmt.Sprint(cmd.Stderr), "is stored") {
		l.t.Fatal(cmd.Stderr)
	}
}

const noTable = -1

// round returns which round the table holds, and fails the test if that is not a whole one.
func (l loading) round() int {
	conn, err := database.Open(context.Background(), l.address, false)
	if err != nil {
		l.t.Error(err)
		return noTable
	}
	defer conn.Close()
	rows, err := conn.Texts(context.Background(), `SELECT count(*), max("Round"), sum("Round") FROM t`)
	if err != nil {
		return noTable
	}
	var count, round, sum int
	_, _ = fmt.Sscan(strings.Join(rows[0], " "), &count, &round, &sum)
	if count != 3*rowsPerDay || sum != 2*rowsPerDay*round {
		l.t.Errorf("the table holds part of a load: %v", rows)
	}
	return round
}

// proxy stands between weft and a server, and counts the pieces that weft sends.
type proxy struct {
	address string
	pieces  atomic.Int64
	// interrupt is called after each piece has gone on. If it reports true, the connection is cut.
	interrupt atomic.Pointer[func(piece int64) bool]
}

func newProxy(t *testing.T, address string) *proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	u, _ := url.Parse(address)
	network, server, plain := "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "5432")), "sslmode=disable"
	if u.Scheme == "mysql" {
		server, plain = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "3306")), "tls=false"
	}
	if socket := u.Query().Get("socket"); socket != "" {
		network, server = "unix", socket
	} else if dir := u.Query().Get("host"); dir != "" {
		network, server = "unix", dir+"/.s.PGSQL."+cmp.Or(u.Query().Get("port"), "5432")
	}
	u.Host, u.RawQuery = listener.Addr().String(), plain
	p := &proxy{address: u.String()}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go p.relay(client, network, server)
		}
	}()
	return p
}

func (p *proxy) relay(client net.Conn, network, address string) {
	defer client.Close()
	server, err := net.Dial(network, address)
	if err != nil {
		return
	}
	defer server.Close()
	go func() { _, _ = io.Copy(client, server) }()
	for piece := make([]byte, 16<<10); ; {
		n, err := client.Read(piece)
		if _, failed := server.Write(piece[:n]); err != nil || failed != nil {
			return
		}
		if count, interrupt := p.pieces.Add(1), p.interrupt.Load(); interrupt != nil && (*interrupt)(count) {
			return
		}
	}
}

// A server's load is killed or cut off after some piece of its talk, and a file's is killed at some moment.
func TestAnInterruptedLoadLeavesTheTableAsBeforeOrAsAfter(t *testing.T) {
	t.Parallel()
	databasetest.Each(t, func(t *testing.T, address string) {
		l, random := newLoading(t, address), rand.New(rand.NewPCG(1, 2))
		rounds, p := 20, &proxy{address: address}
		isServer := strings.Contains(address, "://")
		if isServer {
			rounds, p = 30, newProxy(t, address)
		}
		if testing.Short() {
			rounds = 6
		}
		var took time.Duration
		var pieces int64
		complete := func(round int) {
			p.interrupt.Store(nil)
			p.pieces.Store(0)
			start, cmd := time.Now(), l.fetch(round, p.address)
			if err := cmd.Run(); err != nil || l.round() != round {
				t.Fatalf("round %d is not completed: %v, %s", round, err, cmd.Stderr)
			}
			if strings.Contains(fmt.Sprint(cmd.Stderr), "rows sent") || round == 0 {
				took, pieces = time.Since(start), p.pieces.Load()
			}
		}
		complete(0)

		var reader sync.WaitGroup
		var done atomic.Bool
		defer reader.Wait()
		defer done.Store(true)
		reader.Go(func() {
			for ; !done.Load(); time.Sleep(20 * time.Millisecond) {
				if l.round(); database.KindOf(address) == database.DuckDB {
					time.Sleep(time.Second) // a reader keeps weft out of the file
				}
			}
		})

		unfinished := 0
		for round := 1; round <= rounds; round++ {
			l.store(round)
			before := round - 1
			if round%5 == 0 {
				databasetest.Exec(t, address, "DROP TABLE t")
				before = noTable
			}
			cmd, started := l.fetch(round, p.address), make(chan struct{})
			last := 1 + random.Int64N(pieces+1)
			p.pieces.Store(0)
			p.interrupt.Store(new(func(piece int64) bool {
				if <-started; piece == last && round%2 == 0 {
					_ = cmd.Process.Kill()
				}
				return piece == last
			}))
			l.check(cmd.Start())
			if close(started); !isServer {
				time.Sleep(took/4 + time.Duration(random.Int64N(int64(took*3/4))))
				_ = cmd.Process.Kill()
			}
			_ = cmd.Wait()
			switch got := l.round(); got {
			case before:
				unfinished++
			case round:
			default:
				t.Fatalf("after round %d the table holds round %d", round, got)
			}
			complete(round)
		}
		t.Logf("%d of %d loads were stopped before their commit", unfinished, rounds)
		if unfinished == 0 && isServer {
			t.Error("no load was interrupted")
		}
	})
}

func TestWorkersLoadEachDayOnce(t *testing.T) {
	t.Parallel()
	databasetest.Each(t, func(t *testing.T, address string) {
		l := newLoading(t, address)
		for round := range 3 {
			l.store(round)
			// weft export takes no lock in the store, so only the database keeps these apart.
			export := func() *exec.Cmd { return l.command("", "export", "ads", "-o", address, "--table-name", "t") }
			workers := []*exec.Cmd{export(), export(), l.fetch(round, address), l.fetch(round, address)}
			reports := make([]string, len(workers))
			var running sync.WaitGroup
			for i, cmd := range workers {
				running.Go(func() {
					out, err := cmd.Output()
					if reports[i] = fmt.Sprint(string(out), cmd.Stderr); err != nil {
						t.Error(reports[i])
					}
				})
			}
			running.Wait()
			if all := strings.Join(reports, ""); strings.Count(all, "rows sent") != 1 || l.round() != round {
				t.Errorf("round %d: %s", round, all)
			}
		}
	})
}
