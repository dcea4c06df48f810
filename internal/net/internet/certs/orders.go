package certs

import (
	"encoding/json"
	"os"
	"time"

	"driftlands/internal/base/jsonfile"
)

// maxWait is the longest wait between two orders. Let's Encrypt allows a name one more certificate every 34 hours.
const maxWait = 36 * time.Hour

// An orderLog is what the disk remembers of the orders for one name.
type orderLog struct {
	// Failed counts the orders that have failed since the last success.
	Failed int `json:"failed"`
	// Interrupted counts those whose outcome is unknown. Each of them may have used up a certificate.
	Interrupted int    `json:"interrupted"`
	NextT       int64  `json:"nextT"`
	Reason      string `json:"reason"` // why the last order gave no certificate
	Cause       Cause  `json:"cause"`
}

// readOrderLog returns an empty log if there is no usable one.
func readOrderLog(path string) (log orderLog) {
	text, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(text, &log) != nil {
		return orderLog{}
	}
	return log
}

func (l orderLog) write(path string) error { return writePrivate(path, jsonfile.Encode(l)) }

// wait returns how long it is until the next order is allowed. A time that a wrong clock has left is ignored.
func (l orderLog) wait(now time.Time) time.Duration {
	wait := time.Unix(l.NextT, 0).Sub(now)
	if wait > maxWait {
		return 0
	}
	return max(wait, 0)
}

// begun is what is written before an order, in case the process does not see its end.
func (l orderLog) begun(now time.Time) orderLog {
	waits := []time.Duration{time.Minute, 15 * time.Minute, 2 * time.Hour, 12 * time.Hour, maxWait}
	l.NextT = now.Add(waits[min(max(l.Interrupted, 0), len(waits)-1)]).Unix()
	l.Interrupted++
	l.Reason = "the server stopped during the last order"
	l.Cause = ""
	return l
}

// failed keeps below Let's Encrypt's limit of five failed validations, and then one more every 12 minutes.
func (l orderLog) failed(reason string, now time.Time) orderLog {
	l.Failed++
	wait := 6 * time.Hour
	switch {
	case l.Failed <= 3:
		wait = time.Duration(l.Failed) * time.Minute
	case l.Failed <= 12:
		wait = 15 * time.Minute
	case l.Failed <= 48:
		wait = time.Hour
	}
	l.NextT = now.Add(wait).Unix()
	l.Reason = reason
	return l
}

// succeeded has a wait too, in case the certificate cannot be read back, or a wrong clock makes it look old.
func succeeded(lifetime time.Duration, now time.Time) orderLog {
	return orderLog{NextT: now.Add(min(lifetime/4, maxWait)).Unix()}
}
