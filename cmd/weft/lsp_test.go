package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"
)

const neovimSession = `
local function run()
  vim.cmd("edit scripts/own.weft")
  assert(vim.wait(60000, function() return #vim.diagnostic.get(0) > 0 end), "no diagnostic came")
  local found = vim.diagnostic.get(0)[1]
  local line = vim.api.nvim_buf_get_lines(0, 0, 1, true)[1]
  local seen = { line:sub(found.col + 1, found.end_col) .. " " .. found.message }

  local function ask(method, params)
    params.textDocument = vim.lsp.util.make_text_document_params()
    return select(2, next(vim.lsp.buf_request_sync(0, method, params, 60000))).result
  end
  for _, item in ipairs(ask("textDocument/completion", { position = { line = 0, character = 20 } })) do
    if item.label == "Clicks" then
      vim.lsp.util.apply_text_edits({ item.textEdit }, vim.api.nvim_get_current_buf(), "utf-16")
    end
  end
  assert(vim.wait(60000, function() return #vim.diagnostic.get(0) == 0 end), "the diagnostic stayed")
  local edits = ask("textDocument/formatting", { options = { tabSize = 4, insertSpaces = true } })
  vim.lsp.util.apply_text_edits(edits, vim.api.nvim_get_current_buf(), "utf-16")
  table.insert(seen, vim.api.nvim_buf_get_lines(0, 0, 1, true)[1])
  return seen
end
local ok, seen = pcall(run)
vim.fn.writefile(ok and seen or { seen }, "seen.txt")
vim.cmd("qall!")
`

// Neovim is set up with the very lines of the manual.
func TestNeovim(t *testing.T) {
	neovim, err := exec.LookPath("nvim")
	if err != nil {
		t.Skip("Neovim is not installed")
	}
	manual, err := os.ReadFile("../../docs/editors.md")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for name, text := range map[string]string{
		"init.lua":         string(regexp.MustCompile("(?s)```lua\n(.*?)```").FindSubmatch(manual)[1]),
		"session.lua":      neovimSession,
		"weft.toml":        "[streams.ads]\nscripts = ['scripts/own.weft']\n",
		"ads.csv":          "Campaign,Clicks\nBrand,25\n",
		"scripts/own.weft": "select( \"😀😀\" != {Clcks} )\n",
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	fetch := exec.CommandContext(ctx, "weft", "-C", dir, "fetch", "ads", filepath.Join(dir, "ads.csv"))
	if output, err := fetch.CombinedOutput(); err == nil {
		t.Fatalf("the fetch should fail on the misspelled column, and keep its file: %s", output)
	}
	editor := exec.CommandContext(ctx, neovim, "--headless", "-n", "-i", "NONE", "-u", "init.lua", "-c", "luafile session.lua")
	editor.Dir, editor.Env = dir, append(os.Environ(), "XDG_CACHE_HOME="+dir, "XDG_STATE_HOME="+dir)
	output, err := editor.CombinedOutput()
	seen, _ := os.ReadFile(filepath.Join(dir, "seen.txt"))
	want := "{Clcks} there is no column \"Clcks\"; did you mean \"Clicks\"?\nselect(\"😀😀\" != {Clicks})\n"
	if string(seen) != want {
		t.Errorf("Neovim saw %q, want %q; %v %s", seen, want, err, output)
	}
}
