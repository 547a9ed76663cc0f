package fetch_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/cmd/weft/internal/backlog"
	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/extracts/table"
	_ "github.com/weft/weft/instructions/sql"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/handle"
	"github.com/weft/weft/internal/history"
)

// reopened returns the project with other settings.
func (p testProject) reopened(settings string) testProject {
	p.write(config.FileName, settings)
	p.Project = must(project.Open(p.Dir))
	p.skipSyncs()
	return p
}

func (p testProject) csv(rows engine.Rows) (string, error) {
	run := engine.NewRun(p.t.Context(), engine.Limits{})
	defer run.Close()
	var text strings.Builder
	err := format.Write(run, &text, "csv", rows)
	return text.String(), err
}

func (p testProject) history(stream string) (string, error) {
	h, err := p.History(stream)
	if err != nil {
		return "", err
	}
	return p.csv(h.Rows(false))
}

func march(day int) time.Time { return time.Date(2026, 3, day, 0, 0, 0, 0, time.UTC) }

func isoDay(day int) string { return march(day).Format(time.DateOnly) }

type modelRow struct {
	day, order, cost int
	account          string
}

// modelPull is a file, and how it is fetched. Its window is from 0 to 0 if it has none.
type modelPull struct {
	number, date, from, to  int
	rows                    []modelRow
	german, final, mayEmpty bool
}

func randomPull(r *rand.Rand, date int) modelPull {
	p := modelPull{date: date, german: r.IntN(3) == 0, final: r.IntN(3) == 0, mayEmpty: r.IntN(2) == 0}
	first := max(1, date-4+r.IntN(2))
	last := first + r.IntN(4)
	if r.IntN(2) == 0 {
		p.from, p.to = first, last
	}
	for range r.IntN(7) {
		p.rows = append(p.rows, modelRow{first + r.IntN(last-first+1), 1 + r.IntN(12), 1001 + r.IntN(8), []string{"a", "b", "c"}[r.IntN(3)]})
	}
	return p
}

// request spells a German file's 1001 as 1.001, which only its own setting explains, and its keys with spaces.
func (p modelPull) request() (fetch.Request, string) {
	r := fetch.Request{Stream: "ads", At: march(p.date), Options: fetch.Options{AllowEmpty: p.mayEmpty}}
	r.Read = format.Settings{SkipFirst: "0", SkipLast: "0", Delimiter: ",", HeaderRow: 1}
	if p.from > 0 {
		r.Window = history.Window{From: isoDay(p.from), To: isoDay(p.to)}
	}
	if p.final {
		r.Tags = []string{"final"}
	}
	text := "Date,Account,Order,Cost\n"
	for _, row := range p.rows {
		if p.german {
			r.Read.Decimal, r.Read.DateOrder = ",", "dmy"
			text += fmt.Sprintf("%02d/03/2026,%s ,%d ,1.%03d\n", row.day, row.account, row.order, row.cost-1000)
		} else {
			text += fmt.Sprintf("%s,%s,%d,%d\n", isoDay(row.day), row.account, row.order, row.cost)
		}
	}
	return r, text
}

// lay is the plain model. It also reports whether the pull with a number meets a guard, if all come in date order.
func lay(h config.History, pulls []modelPull, number int) (rows []modelRow, fails, inDoubt bool) {
	type heldRow struct {
		modelRow
		number  int
		inDoubt bool
	}
	var held []heldRow
	pulls = slices.SortedFunc(slices.Values(pulls), func(a, b modelPull) int { return 1000*(a.date-b.date) + a.number - b.number })
	for _, p := range pulls {
		has := func(like func(modelRow) bool) bool { return slices.ContainsFunc(p.rows, like) }
		var kept []heldRow
		for _, old := range held {
			reached := h.By != "" && (h.Within == nil || has(func(r modelRow) bool { return r.account == old.account }))
			covered := p.from <= old.day && old.day <= p.to || has(func(r modelRow) bool { return r.day == old.day })
			gap := !covered && has(func(r modelRow) bool { return r.day < old.day }) && has(func(r modelRow) bool { return r.day > old.day })
			switch {
			case h.Keys != nil && has(func(r modelRow) bool { return r.order == old.order }):
				continue
			case reached && covered && len(p.rows) == 0 && !p.mayEmpty:
				fails = fails || p.number == number
			case reached && (covered || gap && h.Gaps == "clear"):
				continue
			case reached && gap && h.Gaps == "":
				fails, old.inDoubt = fails || p.number == number || old.number == number, true
			}
			kept = append(kept, old)
		}
		held = kept
		for _, row := range p.rows {
			held = append(held, heldRow{row, p.number, false})
		}
	}
	for _, row := range held {
		rows, inDoubt = append(rows, row.modelRow), inDoubt || row.inDoubt
	}
	if h.By != "" {
		slices.SortStableFunc(rows, func(a, b modelRow) int { return a.day - b.day })
	}
	return rows, fails, inDoubt
}

// meanings reads rows as a script would.
func meanings(t *testing.T, rows engine.Rows) (all []modelRow, err error) {
	run := engine.NewRun(t.Context(), engine.Limits{})
	defer run.Close()
	err = rows.Each(run, engine.InOrder(func(b *engine.Batch) error {
		days, costs := must(b.Dates(0, "Date")), must(b.Numbers(3, "Cost"))
		for i := range b.Len {
			row := modelRow{day: days[i].Time(nil).Day(), account: strings.Clone(strings.TrimSpace(b.Texts(1)[i]))}
			must(fmt.Sscan(b.Texts(2)[i]+" "+costs[i].String(), &row.order, &row.cost))
			all = append(all, row)
		}
		return nil
	}))
	return all, err
}

var historyKinds = map[string]string{
	"by": `{ by = "Date" }`, "clear": `{ by = "date", gaps = "clear" }`, "keep": `{ by = "Date", gaps = "keep" }`,
	"within": `{ by = "Date", within = ["Account"] }`, "within clear": `{ by = "Date", within = ["Account"], gaps = "clear" }`,
	"keys": `{ keys = ["Order"] }`, "append": `"append"`,
}

func TestHistoriesMatchAPlainModel(t *testing.T) {
	for name, setting := range historyKinds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(12) {
				checkHistoryAgainstModel(t, setting, seed)
			}
		})
	}
}

func checkHistoryAgainstModel(t *testing.T, setting string, seed uint64) {
	r := rand.New(rand.NewPCG(seed, 14))
	const pulled, today, keptDays = 12, 20, 10
	settings := fmt.Sprintf("[streams.ads]\nkeep_days = %d\n", keptDays)
	p := newProject(t, settings).reopened(settings + "history = " + setting)
	rule := *p.Streams["ads"].History
	// In a third of the runs, the stream gets its history only after some fetches.
	without := r.IntN(3) / 2 * 4
	if without > 0 {
		p = p.reopened(settings)
	}
	var pulls []modelPull
	pruned := false
	for step := range pulled {
		if step == without {
			p = p.reopened(settings + "history = " + setting)
		}
		pull := randomPull(r, 2+r.IntN(14))
		pull.number, pull.mayEmpty = step+1, pull.mayEmpty && step >= without
		_, fails, _ := lay(rule, append(slices.Clone(pulls), pull), pull.number)
		if _, err := p.fetch(pull.request()); (err != nil) != (fails && step >= without) {
			t.Fatalf("seed %d: fetch %+v after %+v gave the error %v", seed, pull, pulls, err)
		} else if err == nil {
			pulls = append(pulls, pull)
		}
		if step < without || len(pulls) == 0 {
			continue
		}
		i := r.IntN(len(pulls))
		var err error
		switch ref := (extracts.Ref{Stream: "ads", Number: pulls[i].number}); r.IntN(7) {
		case 0:
			p.Now, pruned = func() time.Time { return march(today) }, true
			must(backlog.Prune(t.Context(), p.Project, false))
		case 1:
			if err = p.Library.Store.Delete(t.Context(), ref); err == nil {
				pulls = slices.Delete(pulls, i, i+1)
			}
		case 2:
			if _, err = p.Library.Store.Tag(t.Context(), ref, []string{"final"}, nil); err == nil {
				pulls[i].final = true
			}
		case 3:
			must(0, os.RemoveAll(filepath.Join(p.StoreDir, "ads", "history.cache")))
		}
		if err != nil && (!pruned || !errors.Is(err, extracts.ErrFreed)) {
			t.Fatalf("seed %d: %v", seed, err)
		}
		for _, asOf := range []int{today, 2 + r.IntN(14)} {
			choice := []extracts.Choice{{}, {All: true}, {IncludeTags: []string{"final"}}, {ExcludeTags: []string{"final"}}}[r.IntN(4)]
			seen := slices.DeleteFunc(slices.Clone(pulls), func(p modelPull) bool {
				return p.date > asOf || choice.IncludeTags != nil && !p.final || choice.ExcludeTags != nil && p.final
			})
			snapshot := p.Snapshot(nil)
			snapshot.Date = march(asOf)
			chosen, err := snapshot.Choose("ads", choice)
			var got []modelRow
			if err == nil {
				got, err = meanings(t, handle.Rows(chosen[0].Rows))
			}
			want, _, inDoubt := lay(rule, seen, 0)
			if pruned && asOf < today-keptDays && errors.Is(err, extracts.ErrFreed) || err != nil && (len(seen) == 0 || inDoubt) {
				continue
			}
			if err != nil || inDoubt || len(chosen) != 1 || !slices.Equal(got, want) {
				t.Fatalf("seed %d, step %d, as of %d, %+v:\n%+v\ngot %v, %v\nwant %v", seed, step, asOf, choice, pulls, got, err, want)
			}
		}
	}
	p.wantSound()
}

// dayScripts has scripts on the columns Date, Account, Order and Cost, and whether they may be run by day.
var dayScripts = map[string]bool{
	`select({Cost} > 1003)`:                    true,
	`addfield({Net} = round({Cost} / 1.2, 2))`: true,
	`select({Account} != "a")`:                 true,
	`set_tags(["seen"])`:                       true,
	`addfield({Stream} = meta.stream)`:         true,
	`expect({Cost} > 1002, action = "warn")`:   true,
	`join(how = "left", streams = ["accounts"], keys = ["Account"], right_prefix = "STEP")`:  true,
	`join(how = "inner", streams = ["accounts"], keys = ["Account"], right_prefix = "STEP")`: true,
	`aggregate(by = ["Account", "Date"], {Order} = max({Order}), {Cost} = sum({Cost}))`:      true,
	`aggregate(by = ["Order", "Date"], {Account} = first({Account}), {Cost} = avg({Cost}))`:  true,

	`addfield({Seen STEP} = meta.date)`:                                                          false,
	`addfield({Number STEP} = meta.extract)`:                                                     false,
	`aggregate(by = ["Account"], {Date} = max({Date}), {Order} = count(), {Cost} = sum({Cost}))`: false,
	`sumup({Total STEP} = {Cost}, by = "Account")`:                                               false,
	`distinct(["Account", "Cost"])`:                                                              false,
	`head(9)`:                                                                                    false,
	`sort(["Cost"])`:                                                                             false,
	`sql("SELECT * FROM main WHERE Cost > 1001")`:                                                false,
	`addrownumbers("Row STEP")`:                                                                  false,
	`append(streams = ["ads"], history = false)`:                                                 false,
	`join(how = "left", streams = ["accounts"], keys = ["Account"], right_prefix = "STEP", prorata = ["Budget"])`: false,
}

func TestComputingByDayGivesTheSameBytes(t *testing.T) {
	steps := slices.Sorted(maps.Keys(dayScripts))
	apart := slices.DeleteFunc(slices.Clone(steps), func(step string) bool { return !dayScripts[step] })
	for seed := range uint64(2 * len(steps)) {
		r := rand.New(rand.NewPCG(seed, 14))
		chain := []string{steps[int(seed)%len(steps)], apart[r.IntN(len(apart))], apart[r.IntN(len(apart))]}
		mayReuse := dayScripts[chain[0]]
		chain[0], chain[seed%2] = chain[seed%2], chain[0]
		for i := range chain {
			chain[i] = strings.NewReplacer("STEP", fmt.Sprint("s", i), "{Net}", fmt.Sprintf("{Net %d}", i), "{Stream}", fmt.Sprintf("{Stream %d}", i)).Replace(chain[i])
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			checkByDay(t, r, chain, mayReuse)
		})
	}
}

// checkByDay compares each result of a chain of two streams with a run of their scripts on the whole history.
func checkByDay(t *testing.T, r *rand.Rand, chain []string, mayReuse bool) {
	settings := `
		streams.accounts = {}
		streams.ads = { history = { by = "Date", gaps = "clear" } }
		streams.first = { from = "ads", scripts = ["first.weft"] }
		streams.second = { from = "first", scripts = ["second.weft"] }`
	scripts := map[string]string{"first": chain[0] + "\n" + chain[1], "second": chain[2]}
	p := newProject(t, settings, "first.weft", scripts["first"], "second.weft", scripts["second"]).reopened(settings)
	p.Limits = engine.Limits{BatchBytes: 1 + r.IntN(200)}
	must(p.fetch(fetch.Request{Stream: "accounts", At: march(1)}, "Account,Team,Budget\na,x,10\nb,y,2.50\nb,z,1\n"))
	reused := false
	for step := range 7 {
		pull := randomPull(r, 5+2*step-r.IntN(4))
		pull.mayEmpty, pull.german = true, false
		pull.rows = append(pull.rows, modelRow{max(pull.from, pull.date-3), 1, 1008, "b"})
		pull.to = max(pull.to, min(pull.from, 1)*pull.date)
		request, text := pull.request()
		if request.AllowDroppedColumns = true; step == 5 {
			text = strings.ReplaceAll(text, "\n", ",new\n")
		}
		if step == 3 {
			must(p.fetch(fetch.Request{Stream: "accounts", At: march(2)}, "Account,Team,Budget\nb,y,7\nc,y,3\n"))
		}
		if _, err := p.fetch(request, text); err != nil {
			t.Fatalf("%s: %v", chain, err)
		}
		for _, name := range []string{"first", "second"} {
			x := must(p.Extract(name))
			snapshot := p.Snapshot(nil)
			run := engine.NewRun(t.Context(), engine.Limits{})
			var whole string
			env := dsl.Env{Catalog: snapshot, Meta: project.Meta(&x.Manifest, p.Zone)}
			result := must(dsl.Parse(name, scripts[name]).Run((*table.Run)(run), handle.Of(must(p.History(p.Streams[name].From)).Rows(false)), env,
				func(out table.Stream) (err error) {
					whole, err = p.csv(handle.Rows(out))
					return err
				}))
			run.Close()
			if got := must(p.history(name)); got != whole || !slices.Equal(x.Tags, result.AddedTags) {
				t.Fatalf("%s, step %d of %s, tagged %s:\n%s\nwant:\n%s", name, step, chain, x.Tags, got, whole)
			}
			reused = reused || name == "first" && x.Days != nil && x.Days.Computed < x.Days.All
		}
	}
	if reused != mayReuse {
		t.Errorf("%s: days were taken over: %v", chain, reused)
	}
	p.wantSound()
}
