package disk

import "fmt"

// UnusedName returns the first that is not taken of base, base-2, base-3 and so on, each followed by extension.
func UnusedName(base, extension string, isTaken func(name string) bool) string {
	name := base + extension
	for n := 2; isTaken(name); n++ {
		name = fmt.Sprintf("%s-%d%s", base, n, extension)
	}
	return name
}
