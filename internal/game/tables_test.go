package game

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"driftlands/internal/table"
)

func TestOnlyHarvestDiffsMayGoStale(t *testing.T) {
	var droppable []string
	for _, saved := range newTestWorld(t).game.Saved() {
		if saved.Class == table.Droppable {
			droppable = append(droppable, saved.Table.ID())
		}
	}
	if !slices.Equal(droppable, []string{"harvestDiffs"}) {
		t.Errorf("a load may drop rows of %q", droppable)
	}
}

func TestEverySavedTableIsLoaded(t *testing.T) {
	g := newTestWorld(t).game
	var written, loaded []string
	for _, spec := range g.tables.Specs() {
		if spec.Saved && spec.Version == 0 {
			written = append(written, spec.ID)
		}
	}
	for _, saved := range g.Saved() {
		loaded = append(loaded, saved.Table.ID())
	}
	if !slices.Equal(written, loaded) {
		t.Errorf("a save has %q, but Saved lists %q", written, loaded)
	}
}

// Otherwise a rule that edits its copy of a row would change the stored row, and no client or save would know.
func TestEveryRowWithASliceOrAMapHasACloneThatCopiesIt(t *testing.T) {
	tables := 0
	for field := range reflect.TypeFor[Game]().Fields() {
		if !strings.HasPrefix(field.Type.String(), "*table.Table[") {
			continue
		}
		tables++
		get, _ := field.Type.MethodByName("Get")
		row := reflect.New(get.Type.Out(0)).Elem()
		fill(row)
		copied := row
		if clone := row.MethodByName("Clone"); clone.IsValid() {
			copied = clone.Call(nil)[0]
		}
		for _, path := range sharedMemory(field.Name, row, copied) {
			t.Errorf("a copy of a row shares %s; copy it in the Clone method of %s", path, row.Type())
		}
	}
	if want := len(newTestWorld(t).game.tables.Specs()); tables != want {
		t.Errorf("found %d of %d tables", tables, want)
	}
}

// fill gives every slice, map and pointer in the exported fields something to hold.
func fill(v reflect.Value) {
	switch {
	case !v.CanSet():
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case v.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i))
		}
	}
}

func sharedMemory(path string, a, b reflect.Value) (paths []string) {
	switch a.Kind() {
	case reflect.Slice, reflect.Map, reflect.Pointer:
		if !a.IsNil() && a.Pointer() == b.Pointer() {
			return []string{path}
		}
		if a.Kind() == reflect.Slice && a.Len() > 0 {
			return sharedMemory(path+"[0]", a.Index(0), b.Index(0))
		}
	case reflect.Struct:
		for i := range a.NumField() {
			paths = append(paths, sharedMemory(path+"."+a.Type().Field(i).Name, a.Field(i), b.Field(i))...)
		}
	default:
	}
	return paths
}
