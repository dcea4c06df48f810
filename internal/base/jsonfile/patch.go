package jsonfile

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A Change is one value that a merge patch sets or deletes. An object is changed key by key, and a list as a whole.
type Change struct {
	Path           []string
	Deletes        bool // the patch has null
	DeletesNothing bool // and the key was not there
}

type members = map[string]jsontext.Value

// MergePatch applies f to a struct as a JSON merge patch (RFC 7396). The result is decoded as by DecodeValidParts.
// If the patch cannot be applied at all, the result is the target.
func MergePatch[T any](f File, target T) (result T, changes []Change, problems []Problem) {
	var patch members
	if problems := f.DecodeValidParts(&patch); problems != nil {
		return target, nil, problems
	}
	merged := merge(Encode(target), Encode(patch), nil, &changes)
	problems = f.decodeValidParts(merged, &result)
	if slices.ContainsFunc(problems, func(p Problem) bool { return len(p.Path) == 0 }) {
		return target, nil, problems
	}
	return result, changes, problems
}

// merge takes valid JSON. The target is nil if there is none.
func merge(target, patch jsontext.Value, path []string, changes *[]Change) jsontext.Value {
	if patch.Kind() != '{' {
		*changes = append(*changes, Change{Path: path})
		return patch
	}
	result := members{}
	if target.Kind() == '{' {
		_ = json.Unmarshal(target, &result)
	}
	var patches members
	_ = json.Unmarshal(patch, &patches)
	if len(patches) == 0 && target.Kind() != '{' {
		*changes = append(*changes, Change{Path: path})
	}
	for _, key := range slices.Sorted(maps.Keys(patches)) {
		inner := append(slices.Clip(path), key)
		if patches[key].Kind() == 'n' {
			*changes = append(*changes, Change{Path: inner, Deletes: true, DeletesNothing: result[key] == nil})
			delete(result, key)
		} else {
			result[key] = merge(result[key], patches[key], inner, changes)
		}
	}
	return Encode(result)
}
