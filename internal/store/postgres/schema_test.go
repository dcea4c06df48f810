package postgres

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"driftlands/internal/game"
	"driftlands/internal/store/activity"
	"driftlands/internal/store/postgres/pgtest"
)

// This test is not parallel, because it adds a step to the schema.
func TestSchemaTwoOpensAndIsUpgradedUnderAPublication(t *testing.T) {
	server := pgtest.Start(t)
	server.SQL(string(must(os.ReadFile("testdata/schema-2.sql"))))
	server.SQL("CREATE PUBLICATION everything FOR ALL TABLES")
	const versionTable = "SELECT v.xmin, c.xmin, version FROM schema_version v, pg_class c WHERE c.oid = v.tableoid"
	before := server.SQL(versionTable)
	w := theWorld(connect(t, server.URL()))
	if server.SQL(versionTable) != before {
		t.Error("opening a database that is up to date changed it")
	}

	timeline := must(w.Activity().Timeline(t.Context(), game.LogBranchesIn(must(loader().Load(w)).World.Tables().Peek())))
	if entries := must(timeline.List(t.Context(), activity.Filter{}, 100)); len(entries) != 17 {
		t.Errorf("the activity log has %d entries", len(entries))
	}

	released := schema
	defer func() { schema = released }()
	schema = append(slices.Clone(released), "ALTER TABLE worlds ADD COLUMN later text;")
	db := connect(t, server.URL())
	db.AllowUpgrade()
	_, err := db.List()
	check(t, err)
	if server.SQL("SELECT version FROM schema_version") != fmt.Sprint(len(schema)) ||
		!bytes.Equal(storedText(theWorld(db)), must(os.ReadFile("../../worlds/testdata/with-undos.json"))) {
		t.Error("the schema was not upgraded, or the world has changed")
	}
}

func TestOwnershipIsBlamedOnlyWhenItIsTheCause(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	server.SQL("CREATE ROLE guest LOGIN PASSWORD '" + pgtest.Password + "'")
	guest := strings.Replace(server.URL(), "driftlands:", "guest:", 1)
	expect := func(url, cause string, blamesOwnership bool) {
		t.Helper()
		_, err := connect(t, url).List()
		text := fmt.Sprint(err)
		if !strings.Contains(text, cause) || strings.Contains(text, "must own") != blamesOwnership {
			t.Errorf("for %q the error is: %v", cause, err)
		}
	}
	expect(guest, "permission denied for database", true)
	expect(server.URL()+"&default_transaction_read_only=on", "read-only", false)
	server.SQL("CREATE SCHEMA driftlands")
	expect(guest, "permission denied for schema", true)
	server.SQL("CREATE TABLE driftlands.files ()")
	expect(server.URL(), "already exists", false)

	server.SQL("DROP TABLE files; ALTER SCHEMA driftlands OWNER TO guest; CREATE PUBLICATION everything FOR ALL TABLES")
	_, err := connect(t, guest).List()
	check(t, err)
}
