package input

import "regexp"

// StartBytes is how much of a file [CheckNotWebPage] looks at.
const StartBytes = 1024

var webPage = regexp.MustCompile(`(?is)^\x{feff}?\s*(<!--.*?-->\s*)*<(!doctype|\?xml|html|head|body|meta|script|title|table|div)[\s>]`)

// CheckNotWebPage refuses a file that starts like HTML, which is what a server sends in place of a report when it
// wants a sign-in, or like XML, as its errors do.
func CheckNotWebPage(name, start string) error {
	if !webPage.MatchString(start[:min(len(start), StartBytes)]) {
		return nil
	}
	return ErrorAt(name, 1, "the file is an HTML or XML page, and not a table; "+
		"if it is a sign-in or an error page, check the address and the credentials, and download it again")
}
