package jsonfile

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
)

// SetKeys returns a file that people write with some keys set, and with its other keys and all its comments kept.
// A nil value removes its key. A key like "a.b" is b in the object a, which is added if it is missing.
func SetKeys(name string, raw []byte, keys map[string]jsontext.Value) ([]byte, error) {
	tree, err := hujson.Parse(append(PlainText(raw), '\n'))
	if err != nil {
		return nil, fmt.Errorf("%s, %s", name, syntaxError(err))
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if !setKey(&tree, strings.Split(key, "."), keys[key]) {
			return nil, fmt.Errorf("%s: %s cannot be set, because the file has something else in place of an object", name, key)
		}
	}
	tree.Format()
	return tree.Pack(), nil
}

func setKey(in *hujson.Value, path []string, value jsontext.Value) (ok bool) {
	object, ok := in.Value.(*hujson.Object)
	if !ok {
		return false
	}
	i := slices.IndexFunc(object.Members, func(m hujson.ObjectMember) bool { return m.Name.Value.(hujson.Literal).String() == path[0] })
	switch {
	case i < 0 && value == nil:
		return true
	case i < 0:
		i = len(object.Members)
		// What follows the last member, such as a comment at the end of its line, stays with it.
		before := hujson.Extra(strings.TrimRight(string(object.AfterExtra), " \t\n") + "\n")
		object.AfterExtra = hujson.Extra("\n")
		object.Members = append(object.Members, hujson.ObjectMember{
			Name:  hujson.Value{BeforeExtra: before, Value: hujson.String(path[0])},
			Value: hujson.Value{Value: &hujson.Object{}},
		})
	}
	member := &object.Members[i]
	switch {
	case len(path) > 1:
		return setKey(&member.Value, path[1:], value)
	case value != nil:
		parsed, _ := hujson.Parse(value) // it is JSON
		member.Value.Value = parsed.Value
	default:
		comments := slices.Concat(member.Name.BeforeExtra, member.Name.AfterExtra, member.Value.BeforeExtra, member.Value.AfterExtra)
		following := &object.AfterExtra
		if i+1 < len(object.Members) {
			following = &object.Members[i+1].Name.BeforeExtra
		}
		*following = slices.Concat(hujson.Extra(strings.TrimRight(string(comments), " \t\n")+"\n"),
			hujson.Extra(strings.TrimLeft(string(*following), " \t\n")))
		object.Members = slices.Delete(object.Members, i, i+1)
	}
	return true
}
