// This program embeds weft from another module. It adds a function and an instruction, and serves a stream.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/extracts/format"
	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/instructions/spec"
)

func slug(arguments []string) (string, error) {
	return strings.Join(strings.Fields(strings.ToLower(arguments[0])), "-"), nil
}

var domainSpec = spec.Spec{
	Name:    "domain",
	Leading: 2,
	New:     func() spec.Options { return &domainOptions{To: "Domain"} },
}

type domainOptions struct {
	Column spec.Column `option:"column,required"`
	To     string      `option:"to"`
}

func (o *domainOptions) Bind(c *spec.Context, in *spec.Node) *spec.Node {
	address := c.Column(in.Header, o.Column)
	return c.AddColumn(in, &o.To, []int{address}, func(cells []string) (string, error) {
		if _, domain, ok := strings.Cut(cells[0], "@"); ok {
			return domain, nil
		}
		return "", fmt.Errorf("%q is no address", cells[0])
	})
}

// catalog has one table for each stream.
type catalog map[string]table.Stream

func (c catalog) Choose(stream string, _ extracts.Choice) ([]extracts.Chosen, error) {
	rows, ok := c[stream]
	if !ok {
		return nil, &extracts.UnknownStreamError{Stream: stream}
	}
	return []extracts.Chosen{{Used: extracts.Used{Stream: stream, Name: stream}, Rows: rows}}, nil
}

func (catalog) Earlier() ([]extracts.Chosen, error) { return nil, nil }

func main() {
	const source = `
		domain("Email")
		addfield({Slug} = slug({Name}))
		join(how = "left", streams = ["firms"], keys = ["Domain"])`
	script := dsl.Parse("leads.weft", source, dsl.WithFunction("slug", 1, slug), dsl.WithInstruction(&domainSpec))

	file, err := format.Open("leads.csv", format.Settings{})
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	run := table.NewRun(context.Background(), table.Limits{Workers: -1})
	defer run.Close()
	firms := table.FromRows("firms", table.NewHeader("Domain", "Firm"), [][]string{{"example.com", "Example"}})
	env := dsl.Env{Catalog: catalog{"firms": firms}, Meta: dsl.Meta{Stream: "leads"}}
	write := func(out table.Stream) error { return format.Write(run, os.Stdout, "csv", out) }
	if _, err := dsl.RunAll(run, []*dsl.Script{script}, file.Stream(), env, write); err != nil {
		log.Fatal(err)
	}

	wrong := table.FromRows("wrong", table.NewHeader("Name", "Email"), [][]string{{"Spring Sale", "none"}})
	_, err = script.Run(run, wrong, env, func(out table.Stream) error {
		return out.Each(run, table.InOrder(func(*table.Batch) error { return nil }))
	})
	if stopped, ok := errors.AsType[*dsl.RunError](err); ok {
		cell, _ := errors.AsType[*table.DataError](stopped)
		fmt.Println(stopped.Line, cell)
	}

	_, err = dsl.Compile("query.weft", `sql("SELECT 1")`)
	if all, ok := errors.AsType[dsl.Errors](err); ok {
		fmt.Println(all[0].Message)
	}
}
