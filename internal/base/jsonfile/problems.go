package jsonfile

import (
	"errors"
	"fmt"
	"slices"
)

// MaxProblems is how many mistakes are reported at once. Finding the line of each takes a pass over its file.
const MaxProblems = 100

// A Problem is one mistake in a file that people write.
type Problem struct {
	// Path leads to the value that is wrong or missing. It is empty if the file could not be decoded at all.
	Path      []string
	IsMissing bool
	Err       error
}

// DecodeValidParts decodes a file that people write, for a caller that goes on to look for further mistakes.
// It stores all that it can in v, so the value at the path of a problem is zero or incomplete.
func (f File) DecodeValidParts(v any) []Problem {
	if f.Err != nil {
		return []Problem{{Err: f.Err}}
	}
	return f.decodeValidParts(f.Text, v)
}

// decodeValidParts decodes text, and finds the lines of its mistakes in f.
func (f File) decodeValidParts(text []byte, v any) (problems []Problem) {
	strict, mistakes := makeStrict(text, v, false)
	for _, mistake := range mistakes {
		problem := Problem{Path: slices.Clone(mistake.path), Err: f.Locate(mistake)}
		if mistake.missing != "" {
			problem.Path = append(problem.Path, mistake.missing)
			problem.IsMissing = true
		} else if mistake.meant != "" {
			problem.Path[len(problem.Path)-1] = mistake.meant
		}
		problems = append(problems, problem)
	}
	if strict == nil {
		problems[len(problems)-1].Path = nil
	} else if err := unmarshal(strict, v); err != nil {
		problems = append(problems, Problem{Err: f.Locate(err)})
	}
	return problems
}

// Join is errors.Join for the mistakes of several files. It leaves out repeats, and all beyond MaxProblems.
func Join(errs ...error) error {
	var distinct []error
	for _, err := range Split(errors.Join(errs...)) {
		if slices.ContainsFunc(distinct, func(other error) bool { return other.Error() == err.Error() }) {
			continue
		}
		if len(distinct) == MaxProblems {
			distinct = append(distinct, fmt.Errorf("there are more than %d mistakes; fix these first", MaxProblems))
			break
		}
		distinct = append(distinct, err)
	}
	return errors.Join(distinct...)
}

// Split returns the single errors of which err was joined.
func Split(err error) (errs []error) {
	switch err := err.(type) { //nolint:errorlint // a wrapped list has words of its own, and stays one error
	case nil:
	case interface{ Unwrap() []error }:
		for _, part := range err.Unwrap() {
			errs = append(errs, Split(part)...)
		}
	default:
		errs = append(errs, err)
	}
	return errs
}
