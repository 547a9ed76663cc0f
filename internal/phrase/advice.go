package phrase

// CommandLine says that messages are for users of the weft command, which sets it as it starts. The users of a program
// that embeds weft have neither its flags nor its help.
var CommandLine bool

// Advice returns the words for the weft command's users, or else those for anyone.
func Advice(command, anyone string) string {
	if CommandLine {
		return command
	}
	return anyone
}
