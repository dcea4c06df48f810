package script

import "strings"

// hints say what to write instead, for the messages that a habit from Python leads to.
var hints = []struct{ message, hint string }{
	{"got import,", "there is no import; random, storage and world need none, and load takes a name from another script"},
	{"got from,", "there is no import; load takes a name from another script"},
	{"got is,", "write == None or != None"},
	{"got string literal, want", `there are no f-strings; write "%d wood" % n`},
	{"got for, want", "put square brackets around a comprehension"},
	{"got try,", "there is no try; a handler that fails or is refused changes nothing"},
	{"got global,", "globals cannot change; keep values in storage"},
	{" frozen ", "globals cannot change; keep values in storage"},
	{"string + int", "make the number a string with str"},
	{"int + string", "make the number a string with str"},
	{"invalid call of non-function", "leave out the parentheses after a field"},
	{"builtin_function_or_method", "a method needs parentheses, and an entry of a dict is written d[\"name\"]"},
	{"Storage value does not support item assignment", "use set"},
	{"unhandled index operation Storage", "use get"},
}

func withHint(message string) string {
	for _, h := range hints {
		if strings.Contains(message, h.message) {
			return message + " (" + h.hint + ")"
		}
	}
	return message
}

// namesLike returns "", or the end of a sentence that names the members which contain a name or are part of it.
func namesLike(written string, names []string) string {
	var like []string
	for _, name := range names {
		if min(len(name), len(written)) > 2 && (strings.Contains(name, written) || strings.Contains(written, name)) {
			like = append(like, "."+name)
		}
	}
	if like == nil {
		return ""
	}
	return "; did you mean " + strings.Join(like, " or ") + "?"
}
