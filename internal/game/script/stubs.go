package script

import (
	"fmt"
	"strings"
)

// Stubs returns the API as Python type stubs, from which an editor completes and checks a script.
// globals declares the rest, in the same syntax.
func (api *API) Stubs(globals string) []byte {
	text := []byte("# What a script can use, for an editor. The server does not read this file.\n" +
		"from typing import Any, Callable, NoReturn\n\n" + globals + "\n" +
		"def fail(*values: Any) -> NoReturn: ...\n" +
		"def load(file: str, *names: str, **renamed: str) -> None: ...\n")
	for _, f := range api.Functions {
		text = fmt.Appendf(text, "def %s:\n    \"\"\"%s\"\"\"\n", f.Signature, f.Doc)
	}
	for _, c := range api.Classes {
		text = fmt.Appendf(text, "\nclass %s:\n    \"\"\"%s\"\"\"\n", c.Name, c.Doc)
		for _, f := range c.Fields {
			text = fmt.Appendf(text, "    %s: %s\n    \"\"\"%s\"\"\"\n", f.Name, f.Type, f.Doc)
		}
		for _, f := range c.Methods {
			signature := strings.Replace(strings.Replace(f.Signature, "(", "(self, ", 1), ", )", ")", 1)
			text = fmt.Appendf(text, "    def %s:\n        \"\"\"%s\"\"\"\n", signature, f.Doc)
		}
	}
	return text
}
