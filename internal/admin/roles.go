package admin

import (
	"reflect"
	"slices"

	"driftlands/internal/store/activity"
)

// A Role says which commands a caller may run, and which fields of their answers it sees.
type Role string

// The roles. Each has all the rights of those before it in Roles.
const (
	// ReadOnly has a key for a bot that watches. It changes nothing, and sees no invite.
	ReadOnly Role = "readonly"
	// CoHost has a key for the host page. Nothing that a co-host does may be beyond repair.
	CoHost Role = "cohost"
	// Operator has the admin token, or the world's files.
	Operator Role = "operator"
	// Owner has the owner's page, on the server's own machine. Its commands run as the operator's.
	Owner Role = "owner"
)

// Roles lists the roles, the weakest first.
var Roles = []Role{ReadOnly, CoHost, Operator, Owner}

// Includes reports whether r has the rights of least. What names no role needs the operator's.
func (r Role) Includes(least Role) bool {
	if !slices.Contains(Roles, least) {
		least = Operator
	}
	return slices.Index(Roles, r) >= slices.Index(Roles, least)
}

// Sees reports whether an answer shows r a field, whose tag `show` names the least role that sees it.
// An embedded struct needs no tag, because each of its fields has its own.
func (r Role) Sees(field reflect.StructField) bool {
	least, isTagged := field.Tag.Lookup("show")
	return r.Includes(Role(least)) || field.Anonymous && !isTagged
}

// A Caller is who runs a command.
type Caller struct {
	Name string // as the activity log shows it
	Role Role

	key string // a co-host's
}

// TheOperator is the caller of the admin API, and of every command on a stopped world.
var TheOperator = Caller{Name: activity.Operator, Role: Operator}

// shownTo returns a copy of an answer in which each field that the role does not see is empty.
func shownTo[Answer any](role Role, answer Answer) Answer {
	if role == Operator {
		return answer
	}
	var shown Answer
	copyShown(role, reflect.ValueOf(&shown).Elem(), reflect.ValueOf(&answer).Elem())
	return shown
}

// copyShown fills the zero value to. It leaves an interface empty, since no tag has vouched for what that holds.
func copyShown(role Role, to, from reflect.Value) {
	if from.IsZero() {
		return
	}
	switch from.Kind() {
	case reflect.Struct:
		for field, value := range from.Fields() {
			if field.IsExported() && role.Sees(field) {
				copyShown(role, to.FieldByIndex(field.Index), value)
			}
		}
	case reflect.Pointer:
		to.Set(reflect.New(from.Type().Elem()))
		copyShown(role, to.Elem(), from.Elem())
	case reflect.Slice:
		to.Set(reflect.MakeSlice(from.Type(), from.Len(), from.Len()))
		fallthrough
	case reflect.Array:
		for i := range from.Len() {
			copyShown(role, to.Index(i), from.Index(i))
		}
	case reflect.Map:
		to.Set(reflect.MakeMap(from.Type()))
		for key, value := range from.Seq2() {
			shown := reflect.New(value.Type()).Elem()
			copyShown(role, shown, value)
			to.SetMapIndex(key, shown)
		}
	case reflect.Interface:
	default:
		to.Set(from)
	}
}
