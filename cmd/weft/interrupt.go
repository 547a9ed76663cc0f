package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// interruption is the cause of a context that a signal has ended.
type interruption struct{ signal syscall.Signal }

func (interruption) Error() string { return "interrupted" }

func (i interruption) status() int { return statusSignal + int(i.signal) }

// watchSignals returns a context that ends at the first signal, so that the command can clean up. A second signal
// ends the process.
func watchSignals() context.Context {
	// A write to a closed pipe then gives an error, where it would kill the process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	for _, ending := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if ending != syscall.SIGHUP || !signal.Ignored(ending) { // as under nohup
			signal.Notify(signals, ending)
		}
	}
	go func() {
		first := (<-signals).(syscall.Signal)
		signal.Stop(signals)
		cancel(interruption{first})
	}()
	return ctx
}

// exitIfStuck ends the process a moment after a signal, unless stop is called first. It is for a command that writes
// to a pipe: nothing can interrupt that, and it leaves nothing to clean up.
func exitIfStuck(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, func() {
		if stopped, ok := context.Cause(ctx).(interruption); ok { //nolint:errorlint // a cause is never wrapped
			time.Sleep(time.Second / 2)
			os.Exit(stopped.status())
		}
	})
}
