package worlds

import (
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/persist"
)

// Next loads the world of the next run in the same process. It writes nothing. The
// two runs share the store and the access list, so no ban or invite can fall between them.
func (w *World) Next(save *persist.Document, loader Loader, log zerolog.Logger) (*World, error) {
	began := time.Now()
	loaded, err := loader.Decode(save)
	if err != nil {
		return nil, err
	}
	next := &World{Loaded: loaded, Store: w.Store, Access: w.Access, LoadTime: time.Since(began), lostAccess: w.lostAccess}
	next.From = w.Store.Live()
	next.logReport(log)
	return next, nil
}
