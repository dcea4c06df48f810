package certs

import (
	"path/filepath"
	"testing"
	"time"
)

// ordersOf restarts a server every ten seconds for a month, and fails if a limit of Let's Encrypt runs out.
// Such a limit is a bucket of five, which gets one more after each refill.
func ordersOf(t *testing.T, refill time.Duration, outcome func(orderLog, time.Time) orderLog) (orders int) {
	path := filepath.Join(t.TempDir(), "orders.json")
	start := time.Unix(1_800_000_000, 0)
	left := 5.0
	log := readOrderLog(path)
	for now := start; now.Before(start.AddDate(0, 1, 0)); now = now.Add(10 * time.Second) {
		left = min(left+float64(10*time.Second)/float64(refill), 5)
		if log.wait(now) > 0 {
			continue
		}
		orders++
		if left--; left < 0 {
			t.Fatalf("order %d, after %v, is over the limit", orders, now.Sub(start))
		}
		if err := outcome(log, now).write(path); err != nil {
			t.Fatal(err)
		}
		log = readOrderLog(path)
	}
	return orders
}

func TestNoCrashLoopUsesUpARateLimit(t *testing.T) {
	const perFailure, perCertificate = 12 * time.Minute, 34 * time.Hour
	for name, orders := range map[string]int{
		"refused": ordersOf(t, perFailure, func(l orderLog, now time.Time) orderLog { return l.failed("no", now) }),
		"killed":  ordersOf(t, perCertificate, orderLog.begun),
		"lost":    ordersOf(t, perCertificate, func(_ orderLog, now time.Time) orderLog { return succeeded(160*time.Hour, now) }),
	} {
		if orders < 20 {
			t.Errorf("%s: the server gave up after %d orders", name, orders)
		}
	}
}

func TestAClockThatWasYearsAheadBlocksNoOrder(t *testing.T) {
	now := time.Unix(1_800_000_000, 0)
	if wait := (orderLog{}).failed("no", now.AddDate(3, 0, 0)).wait(now); wait != 0 {
		t.Error(wait)
	}
}
