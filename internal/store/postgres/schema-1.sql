CREATE TABLE worlds (
	id text PRIMARY KEY,
	name bytea NOT NULL, -- like a folder's: a restore does not change it
	frame bytea NOT NULL, -- the save, with every table empty
	commit_number bigint NOT NULL DEFAULT 0,
	fence bigint NOT NULL DEFAULT 0,
	holder text NOT NULL DEFAULT '', -- random, as a replica that was behind would issue a fence twice
	lease_until timestamptz, -- null once the holder has let go
	door bytea
);

-- Every transaction begins by naming its world.
CREATE FUNCTION this_world() RETURNS text LANGUAGE sql STABLE AS $$ SELECT current_setting('driftlands.world') $$;

-- These are bytea because text cannot hold all that JSON can, and jsonb rewrites it.
CREATE TABLE world_rows (
	world text COLLATE "C" NOT NULL DEFAULT this_world() REFERENCES worlds ON DELETE CASCADE,
	table_id bytea NOT NULL,
	key bytea NOT NULL,
	value bytea NOT NULL,
	PRIMARY KEY (world, table_id, key)
) WITH (fillfactor = 90);

-- The access list, and whatever was set aside.
CREATE TABLE files (
	world text NOT NULL DEFAULT this_world() REFERENCES worlds ON DELETE CASCADE,
	name text NOT NULL,
	data bytea NOT NULL,
	PRIMARY KEY (world, name)
);

CREATE TABLE histories (
	world text PRIMARY KEY DEFAULT this_world() REFERENCES worlds ON DELETE CASCADE,
	last_id bigint NOT NULL DEFAULT 0
);

CREATE FUNCTION next_snapshot_id() RETURNS bigint LANGUAGE sql
AS $$ UPDATE driftlands.histories SET last_id = last_id + 1 WHERE world = driftlands.this_world() RETURNING last_id $$;

CREATE TABLE all_snapshots (
	world text NOT NULL DEFAULT this_world() REFERENCES histories ON DELETE CASCADE,
	id bigint NOT NULL DEFAULT next_snapshot_id(),
	world_id text NOT NULL,
	kind text NOT NULL,
	name text NOT NULL,
	created_t bigint NOT NULL,
	pinned boolean NOT NULL,
	server text NOT NULL,
	save_format_version bigint NOT NULL,
	config_version bigint NOT NULL,
	players bigint NOT NULL,
	structures bigint NOT NULL,
	played_secs bigint NOT NULL,
	sha256 bytea NOT NULL,
	fingerprint bytea NOT NULL,
	PRIMARY KEY (world, id)
);

CREATE TABLE all_blobs (
	world text NOT NULL DEFAULT this_world() REFERENCES histories ON DELETE CASCADE,
	id bigint NOT NULL,
	sha256 bytea NOT NULL,
	stored_sha256 bytea NOT NULL,
	data bytea NOT NULL,
	PRIMARY KEY (world, id),
	UNIQUE (world, sha256)
);

CREATE TABLE all_parts (
	world text NOT NULL DEFAULT this_world(),
	snapshot_id bigint NOT NULL,
	position bigint NOT NULL,
	blob_id bigint NOT NULL,
	PRIMARY KEY (world, snapshot_id, position),
	FOREIGN KEY (world, snapshot_id) REFERENCES all_snapshots ON DELETE CASCADE,
	FOREIGN KEY (world, blob_id) REFERENCES all_blobs DEFERRABLE INITIALLY DEFERRED
);
CREATE INDEX parts_by_blob ON all_parts (world, blob_id);

-- Through these, one world's history looks as it does in SQLite, and the same statements serve both.
CREATE VIEW snapshots AS SELECT * FROM all_snapshots WHERE world = this_world();
CREATE VIEW blobs AS SELECT * FROM all_blobs WHERE world = this_world();
CREATE VIEW parts AS SELECT * FROM all_parts WHERE world = this_world();
