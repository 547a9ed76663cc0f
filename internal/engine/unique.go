package engine

import (
	"cmp"
	"slices"
	"strconv"
)

// Unique returns the header with a name for every column, and none twice. The second Name becomes Name_2, and a third
// column without a name column_3. A name that is made up never takes that of another column.
func (h Header) Unique() Header {
	taken := make(map[string]bool, len(h))
	for _, field := range h {
		taken[field.Name] = true
	}
	unique, seen, lastNumber := slices.Clone(h), map[string]bool{}, map[string]int{}
	for i, field := range h {
		if field.Name != "" && !seen[field.Name] {
			seen[field.Name] = true
			continue
		}
		base := cmp.Or(field.Name, "column_"+strconv.Itoa(i+1))
		name := base
		for taken[name] {
			lastNumber[base] = max(lastNumber[base], 1) + 1
			name = base + "_" + strconv.Itoa(lastNumber[base])
		}
		unique[i].Name, taken[name] = name, true
	}
	return unique
}
