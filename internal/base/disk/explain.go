package disk

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os/user"
	"slices"
	"syscall"
)

// Explain adds what the operator can do to the errors that have a usual cause.
func Explain(err error) error {
	switch {
	case isAny(err, inUseErrors):
		return fmt.Errorf("%w; close the program that has the file open, or exclude that folder from virus scans", err)
	case IsDenied(err):
		return fmt.Errorf("%w; the folder and its files must be readable and writable by %s%s",
			err, userName(), otherCauseOfDenial)
	case errors.Is(err, syscall.EBUSY):
		return fmt.Errorf("%w; a file that is mounted by itself cannot be replaced, so mount the folder instead", err)
	case isAny(err, fullErrors):
		return fmt.Errorf("%w; free some space on that disk", err)
	case errors.Is(err, syscall.ENOLCK):
		return fmt.Errorf("%w; without locks two servers could write one world, so keep it on a local disk", err)
	}
	return err
}

// IsDenied reports whether an error comes from a missing permission or a read-only disk.
func IsDenied(err error) bool { return errors.Is(err, fs.ErrPermission) || isAny(err, readOnlyErrors) }

func isAny(err error, targets []error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}

func userName() string {
	if u, err := user.Current(); err == nil {
		return fmt.Sprintf("user %s (id %s)", u.Username, u.Uid)
	}
	return fmt.Sprintf("user id %d", syscall.Getuid())
}

// Cause drops the path from an error of an fs.FS, in which that path is only relative.
func Cause(err error) error { return cmp.Or(errors.Unwrap(err), err) }
