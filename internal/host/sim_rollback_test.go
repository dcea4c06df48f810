package host

import (
	"fmt"
	"hash/maphash"
	"reflect"
	"slices"
	"strings"

	"driftlands/internal/protocol"
)

// This file has the simulator's check that an action which fails leaves nothing behind.

// An injectedFailure is the panic that fails an action.
type injectedFailure struct{}

// intercept stands around every action. It fails the action at random points, each later than the one before, until
// an attempt gets through. Neither a failure nor a refusal by the rules may change anything. Fingerprints are slow,
// so they check that for one action in five; what another leaves behind must trip the simulator's other checks.
func (s *sim) intercept(perform func() protocol.Result) protocol.Result {
	var before fingerprint
	if s.failures.IntN(5) == 0 {
		before = fingerprintOf(s.host.game)
	}
	for point := s.failures.IntN(3); ; point += 1 + s.failures.IntN(3+point/4) {
		result, hasFailed := s.failAt(point, perform)
		if hasFailed {
			s.tally["actions failed on purpose"]++
			s.checkUnchanged(before, fmt.Sprint("an action that failed at point ", point))
			continue
		}
		if result.Error != "" {
			s.checkUnchanged(before, fmt.Sprint("the refusal ", result.Error))
		}
		return result
	}
}

// failAt fails an action at one of its failpoints, counted from 0, unless the action has fewer.
func (s *sim) failAt(point int, perform func() protocol.Result) (result protocol.Result, hasFailed bool) {
	s.host.tables.Failpoint = func() {
		if point == 0 {
			hasFailed = true
			panic(injectedFailure{})
		}
		point--
	}
	defer func() {
		s.host.tables.Failpoint = nil
		if hasFailed {
			_ = recover()
		}
	}()
	return perform(), false
}

func (s *sim) checkUnchanged(before fingerprint, cause string) {
	if before == nil {
		return
	}
	s.tally["rollbacks checked by fingerprint"]++
	var changed []string
	for place, hash := range fingerprintOf(s.host.game) {
		if hash != before[place] {
			changed = append(changed, fmt.Sprint(place.owner, ".", place.field))
		}
	}
	if changed != nil {
		slices.Sort(changed)
		s.failf("%s has changed %v", cause, changed)
	}
}

// A fingerprint has a hash for each field of each struct that can be reached from a pointer. It is made by
// reflection, so that it covers new state without anyone's help.
type fingerprint map[fieldAt]uint64

type fieldAt struct {
	owner   reflect.Type
	address uintptr
	field   string
}

var fieldsLeftOut = []string{
	"options", "content", "rules", "Scripts", "packScript", "pack", "function", // constant
	"encoded", "view", "hint", "sortedKeys", // caches, or changed only in a commit
	"machine", "usedFuel", "fuelBeforeCommand", "heaviest", "debts", "failedAt", "messages", // fuel stays used, and failures reported
}

var hashSeed = maphash.MakeSeed()

func mix(a, b uint64) uint64 { return maphash.Comparable(hashSeed, [2]uint64{a, b}) }

func fingerprintOf(pointer any) fingerprint {
	f := fingerprint{}
	f.addFields(reflect.ValueOf(pointer))
	return f
}

func (f fingerprint) addFields(pointer reflect.Value) {
	place := fieldAt{owner: pointer.Type().Elem(), address: pointer.Pointer()}
	if _, isKnown := f[place]; isKnown {
		return
	}
	f[place] = 0
	for field, value := range pointer.Elem().Fields() {
		if !slices.Contains(fieldsLeftOut, field.Name) {
			place.field = field.Name
			f[place] = f.hash(value)
		}
	}
}

// hash takes an empty slice or map for the same as a nil one.
func (f fingerprint) hash(v reflect.Value) (hash uint64) {
	switch v.Kind() {
	case reflect.Invalid, reflect.Func:
	case reflect.Bool:
		hash = maphash.Comparable(hashSeed, v.Bool())
	case reflect.String:
		hash = maphash.String(hashSeed, v.String())
	case reflect.Interface:
		hash = f.hash(v.Elem())
	case reflect.Pointer:
		if v.Elem().Kind() != reflect.Struct {
			return f.hash(v.Elem())
		}
		if strings.HasSuffix(v.Type().Elem().PkgPath(), "/btree") && v.Elem().FieldByName("children").IsValid() {
			return f.hashTree(v.Elem())
		}
		f.addFields(v)
		hash = uint64(v.Pointer())
	case reflect.Struct:
		if v.Type().Name() == "scriptRunner" { // which has fields to leave out
			return f.hash(v.Addr())
		}
		for i := range v.NumField() {
			hash = mix(hash, f.hash(v.Field(i)))
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			hash = mix(hash, f.hash(v.Index(i)))
		}
	case reflect.Map:
		for entry := v.MapRange(); entry.Next(); {
			hash += mix(f.hash(entry.Key()), f.hash(entry.Value()))
		}
	default:
		if v.CanUint() {
			return v.Uint()
		}
		hash = uint64(v.Int())
	}
	return hash
}

// hashTree covers the items of a B-tree but not its shape, which a rollback need not restore.
func (f fingerprint) hashTree(node reflect.Value) (hash uint64) {
	for _, item := range node.FieldByName("items").Seq2() {
		hash += f.hash(item)
	}
	if children := node.FieldByName("children"); !children.IsNil() {
		for _, child := range children.Elem().Seq2() {
			hash += f.hashTree(child.Elem())
		}
	}
	return hash
}
