package postgres

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"driftlands/internal/store"
	"driftlands/internal/store/postgres/pgtest"
	"driftlands/internal/worlds"
)

func closedAddress(t *testing.T) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	check(t, listener.Close())
	return listener.Addr().String()
}

func TestOnlyTemporaryConnectionErrorsAreWaitedFor(t *testing.T) {
	t.Parallel()
	plain, secure := pgtest.Start(t), pgtest.Start(t)
	plain.SQL("CREATE ROLE locked_out PASSWORD '" + pgtest.Password + "'")
	replica, starting := plain.StartReplica(), plain.StartReplica()
	starting.SQL("ALTER SYSTEM SET hot_standby = off")
	starting.Crash()
	starting.RestartUntil("not accepting connections")
	closed := closedAddress(t)

	url := func(query string, addresses ...string) string {
		return strings.Replace(pgtest.URL(addresses...), "sslmode=disable", query, 1)
	}
	preferring := func(old, replacement string) string {
		return strings.Replace(url("sslmode=prefer", plain.Address), old, replacement, 1)
	}
	expect := func(waits bool, cause, url string) {
		t.Helper()
		_, err := worlds.Create(t.Context(), connect(t, url), worlds.CreateOptions{IfMissing: true}, loader())
		text := fmt.Sprint(err)
		if errors.Is(err, store.ErrUnavailable) != waits || !strings.Contains(text, cause) ||
			strings.Contains(text, pgtest.Password) {
			t.Errorf("waiting must be %t for %q, but the error is: %v", waits, cause, err)
		}
	}
	const waits, fails = true, false

	expect(fails, "refused TLS", url("sslmode=require", plain.Address))
	expect(fails, "channel binding", url("sslmode=disable&channel_binding=require", plain.Address))
	expect(fails, "require_auth", url("sslmode=disable&require_auth=md5", plain.Address))
	expect(fails, "password authentication failed", preferring(pgtest.Password, "wrong"))
	expect(fails, "password authentication failed", preferring("driftlands:", "nobody:"))
	expect(fails, "not permitted to log in", preferring("driftlands:", "locked_out:"))
	expect(fails, "does not exist", preferring("/postgres?", "/missing?"))
	expect(fails, "refused TLS", url("sslmode=require", plain.Address, replica.Address))

	expect(waits, "connection refused", url("sslmode=require", closed))
	expect(waits, "connection refused", url("sslmode=prefer", closed))
	expect(waits, "not accepting connections", url("sslmode=prefer", starting.Address))
	expect(waits, "read-only", url("sslmode=prefer", replica.Address))
	expect(waits, "read only", url("sslmode=prefer&target_session_attrs=read-write", replica.Address))
	expect(waits, "standby", url("sslmode=prefer&target_session_attrs=primary", replica.Address))
	expect(waits, "refused TLS", url("sslmode=require", closed, plain.Address))
	expect(waits, "refused TLS", url("sslmode=require", plain.Address, closed))
	expect(waits, "does not exist",
		strings.Replace(url("sslmode=prefer", closed, plain.Address), "/postgres?", "/missing?", 1))

	verified := func(authority string) string {
		return url("sslmode=verify-full&sslrootcert="+authority, secure.Address)
	}
	expect(waits, "not yet valid", verified(secure.UseTLS(time.Now().Add(time.Hour))))
	expect(fails, "has expired", verified(secure.UseTLS(time.Now().Add(-48*time.Hour))))
	authority := secure.UseTLS(time.Now().Add(-time.Hour))
	must(connect(t, verified(authority)).List())
	expect(fails, "localhost", strings.Replace(verified(authority), "127.0.0.1", "localhost", 1))
	expect(fails, "unknown authority", verified(plain.UseTLS(time.Now().Add(-time.Hour))))
	secure.Set("ssl_ciphers", "ECDHE-RSA-AES128-GCM-SHA256") // this cipher does not fit the certificate's key
	secure.Set("ssl_max_protocol_version", "TLSv1.2")
	expect(fails, "handshake failure", verified(authority))
}

// This test calls pgx directly, so that it can supply its own name resolver.
func TestAHostNameIsClassifiedByTheAddressThatAnswers(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t)
	isWaitedFor := func(lookup func(context.Context, string) ([]string, error)) bool {
		url := strings.NewReplacer("127.0.0.1", "database", "disable", "require").Replace(server.URL())
		config := must(pgx.ParseConfig(url))
		config.LookupFunc = lookup
		_, err := pgx.ConnectConfig(t.Context(), config)
		if err == nil {
			t.Fatal("it connected")
		}
		return errors.Is(new(Database).observe(err), store.ErrUnavailable)
	}
	unresolved := func(_ context.Context, name string) ([]string, error) {
		return nil, &net.DNSError{Name: name, Err: "no such host", IsNotFound: true}
	}
	if !isWaitedFor(unresolved) {
		t.Error("a name that does not resolve yet is not waited for")
	}
	addresses := []string{closedAddress(t), server.Address}
	twoAddresses := func(context.Context, string) ([]string, error) { return addresses, nil }
	if isWaitedFor(twoAddresses) {
		t.Error("a host that refuses TLS is waited for, because its other address is dead")
	}
	server.Crash()
	if !isWaitedFor(twoAddresses) {
		t.Error("a host that is down is not waited for")
	}
}
