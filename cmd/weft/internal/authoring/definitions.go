package authoring

import (
	"slices"

	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/cmd/weft/internal/terminal"
	"github.com/weft/weft/dsl"
)

const definitionsHelp = `import "lib/naming.weft"

# A function gives one value.
def market(name) = upper(get(split(name, "_"), 0))

# An instruction runs its statements.
def harmonise(platform, cost = {Spend})
    addfield({Platform} = platform, {Cost} = num(cost), {Market} = market({Campaign}))
end

harmonise("Meta", cost = {Amount spent})

Arguments are expressions, and stand wherever their parameter does. There is no recursion, and a
definition's subtables are its own. An import is a path from its script, and brings only definitions.`

// HelpDefinitions describes def and import, or else the definitions of a name in a project, which may be nil. It
// reports whether there was anything to show.
func HelpDefinitions(out *terminal.Output, topic string, p *project.Project) bool {
	if slices.Contains([]string{"def", "import", "definitions"}, topic) {
		out.Printf("%s", definitionsHelp)
		if all := definitionsIn(p); len(all) > 0 {
			out.Styledf(terminal.Bold, "\nDefined in this project:")
			for _, d := range all {
				out.Printf("  %s  %s:%d", d.Usage, d.Script, d.Line)
			}
		}
		return true
	}
	named := slices.DeleteFunc(definitionsIn(p), func(d dsl.Definition) bool { return d.Name != topic })
	for i, d := range named {
		if i > 0 {
			out.Printf("")
		}
		out.Styledf(terminal.Bold, "%s:%d", d.Script, d.Line)
		out.Printf("%s", d.Text)
	}
	return len(named) > 0
}

// definitionsIn returns what the scripts of a project's streams define and import, each once.
func definitionsIn(p *project.Project) (all []dsl.Definition) {
	if p == nil {
		return nil
	}
	seen := map[string]bool{}
	for _, name := range p.Names() {
		scripts, _ := p.Scripts(p.Streams[name]) // weft check says why one cannot be read
		for _, script := range scripts {
			for _, d := range script.Definitions() {
				if place := d.String(); !seen[place] {
					all, seen[place] = append(all, d), true
				}
			}
		}
	}
	return all
}
