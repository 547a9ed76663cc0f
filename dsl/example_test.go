package dsl_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts/table"
)

func ExampleScript_RunFiles() {
	dir, err := os.MkdirTemp("", "weft")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	output := filepath.Join(dir, "joined.csv")

	script := dsl.Parse("enrich.weft", `
		join(how = "left", streams = ["google_ads"], keys = ["Product ID"], columns = ["Clicks"])
		select({Total clicks} > params.least)
	`)
	_, err = script.RunFiles(context.Background(), dsl.Files{
		Input:   "../testdata/fixtures/core/left/input.csv",
		Streams: map[string]string{"google_ads": "../testdata/fixtures/core/left/streams/google_ads.csv"},
		Params:  map[string]string{"least": "10"},
		Output:  output,
	})
	if err != nil {
		fmt.Println(err)
	}
	joined, _ := os.ReadFile(output)
	fmt.Print(string(joined))
	// Output:
	// Product ID,Name,Total clicks,Clicks
	// B100,Banana,12,
	// C100,Cherry,30,60
}

func ExampleScript_Run() {
	script, err := dsl.Compile("cpc.weft", `addfield({CPC} = {Spend} / {Clicks})`)
	if err != nil {
		log.Fatal(err)
	}
	run := table.NewRun(context.Background(), table.Limits{Memory: 64 << 20})
	defer run.Close()

	in := table.FromRows("ads", table.NewHeader("Spend", "Clicks"), [][]string{{"12.50", "25"}, {"30.00", "20"}})
	result, err := script.Run(run, in, dsl.Env{}, func(out table.Stream) error {
		rows, err := table.Collect(run, out)
		fmt.Println(out.Header.Names(), rows)
		return err
	})
	fmt.Println(result.Steps[0], err)
	// Output:
	// [Spend Clicks CPC] [[12.50 25 0.5] [30.00 20 1.5]]
	// cpc.weft:1: addfield: 2 rows in, 2 out <nil>
}

func ExampleScript_Check() {
	_, err := dsl.Parse("top.weft", `select({Clcks} > 10)`).Check(table.NewHeader("Campaign", "Clicks"), dsl.Env{})
	fmt.Println(err)
	// Output:
	// top.weft:1:8: there is no column "Clcks"; did you mean "Clicks"?
	//     select({Clcks} > 10)
	//            ^
}
