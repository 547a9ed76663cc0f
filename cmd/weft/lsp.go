package main

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/lsp"
)

func (a *app) lspCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Serve an editor: errors, completion and help as you type",
		Long:  "Speak the Language Server Protocol on standard input and output. Your editor starts this command itself.",
		Args:  arguments(0, 0),
		Run: func(*cobra.Command, []string) {
			lsp.Serve(a.ctx, struct {
				io.ReadCloser
				io.Writer
			}{os.Stdin, os.Stdout})
		},
	}
	cmd.Flags().Bool("stdio", true, "changes nothing; some editors pass it")
	return cmd
}
