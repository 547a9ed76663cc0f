package extracts

// Pruned returns the numbers of the extracts that were removed for their age, and not by hand.
func (v *View) Pruned() (numbers []int, err error) {
	err = v.walk(func(r *record) {
		if r.Pruned {
			numbers = append(numbers, r.Number)
		}
	}, nil)
	return numbers, err
}
