package dsl

import "github.com/weft/weft/internal/syntax"

// Format returns a script in the standard layout, with all its comments. Only a script whose statements cannot be
// told apart is refused; the error is then [Errors].
func Format(name, source string) (string, error) {
	file := syntax.Parse(name, source)
	if len(file.Errors) > 0 {
		return "", file.Errors.Err()
	}
	return file.Format(), nil
}
