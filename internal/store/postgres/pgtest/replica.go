package pgtest

// StartReplica returns a read-only copy of the server that follows it by streaming replication.
func (s *Server) StartReplica() *Server {
	replica := newServer(s.t)
	replica.run("pg_basebackup", "-d", s.URL(), "-D", "data", "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
	replica.Restart()
	return replica
}

// CatchUp returns once a replica has everything that its primary has committed so far.
func (s *Server) CatchUp(primary *Server) {
	s.t.Helper()
	position := primary.SQL("SELECT pg_current_wal_flush_lsn()")
	s.Await("SELECT pg_last_wal_replay_lsn() >= '"+position+"'", "t")
}

// StopFollowing cuts a replica off from its primary, so that it falls behind.
func (s *Server) StopFollowing() {
	s.t.Helper()
	s.Set("primary_conninfo", "")
	s.Await("SELECT count(*) FROM pg_stat_wal_receiver", "0")
}

// Promote makes a replica a primary.
func (s *Server) Promote() {
	s.t.Helper()
	s.SQL("SELECT pg_promote(wait => false)")
	s.Await("SELECT pg_is_in_recovery()", "f")
}
