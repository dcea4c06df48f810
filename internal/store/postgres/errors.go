package postgres

import (
	"context"
	"crypto/x509"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"driftlands/internal/store"
)

// SQLSTATE codes.
const (
	readOnlyTransaction   = "25006"
	insufficientPrivilege = "42501"
)

// temporaryCodes are the SQLSTATE codes, or their classes, that time may fix.
var temporaryCodes = []string{
	"08",    // the connection
	"25",    // a read-only or idle transaction
	"40",    // a deadlock, or a conflict with a replica's recovery
	"53",    // resources, such as connections or disk space
	"55P03", // a lock time-out
	"57",    // a start, a shutdown or a statement time-out
}

var temporaryErrors = []error{
	context.DeadlineExceeded, io.EOF, io.ErrUnexpectedEOF, driver.ErrBadConn, pgconn.ErrConnClosed,
	errReadOnly, pgconn.ErrReadOnlyConnection, pgconn.ErrStandbyConnection, // the last two are from target_session_attrs
}

func hasCode(err error, prefix string) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && strings.HasPrefix(refusal.Code, prefix)
}

// classify marks an error with store.ErrUnavailable if time may fix it, which is what a standby waits for.
// An outage is any error that may also have kept the world's holder from renewing its lease.
func classify(err error) (outage bool, classified error) {
	failure, connecting := errors.AsType[*pgconn.ConnectError](err)
	switch {
	case connecting && !mayConnectLater(failure):
		return true, fmt.Errorf("%w; check the user, password, database and TLS settings in the URL", err)
	case connecting || isTemporary(err) || pgconn.SafeToRetry(err):
		return true, fmt.Errorf("%w: %w", store.ErrUnavailable, err)
	}
	return false, err
}

// isTemporary classifies a single error. It does not ask pgconn.SafeToRetry, which also says yes to a bad certificate.
func isTemporary(err error) bool {
	if _, ok := errors.AsType[*pgconn.PgError](err); ok {
		return slices.ContainsFunc(temporaryCodes, func(code string) bool { return hasCode(err, code) })
	}
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok {
		return time.Now().Before(invalid.Cert.NotBefore)
	}
	if network, ok := errors.AsType[*net.OpError](err); ok {
		isTLSAlert := network.Op == "remote error" || network.Op == "local error"
		return !isTLSAlert
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return true
	}
	return pgconn.Timeout(err) ||
		slices.ContainsFunc(temporaryErrors, func(cause error) bool { return errors.Is(err, cause) })
}

// mayConnectLater classifies a failure to connect, which holds an error for each address of each host.
// Any attempt that may succeed later is worth waiting for, with one exception: if the only host has answered,
// its dead addresses do not count. "localhost" has one when the database listens only on IPv4.
func mayConnectLater(failure *pgconn.ConnectError) bool {
	attempts := []error{failure.Unwrap()}
	var joined interface{ Unwrap() []error }
	if errors.As(failure, &joined) {
		attempts = joined.Unwrap()
	}
	answers := slices.DeleteFunc(slices.Clone(attempts), isFailedDial)
	if len(answers) > 0 && !hasSeveralHosts(failure.Config) {
		attempts = answers
	}
	return slices.ContainsFunc(attempts, isTemporary) || errors.Is(failure, context.Canceled)
}

func isFailedDial(err error) bool {
	network, ok := errors.AsType[*net.OpError](err)
	return ok && network.Op == "dial"
}

func hasSeveralHosts(config *pgconn.Config) bool {
	return slices.ContainsFunc(config.Fallbacks, func(other *pgconn.FallbackConfig) bool {
		return other.Host != config.Host || other.Port != config.Port
	})
}
