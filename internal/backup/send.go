package backup

import (
	"context"
	"errors"
	"time"

	"driftlands/internal/game"
	"driftlands/internal/persist"
)

// send archives the world that the last round saw.
func (u *Uploader) send(ctx context.Context) error {
	sent, isSent := u.sendFullIfQuick(ctx)
	if !isSent {
		contents, err := u.nextContents(ctx)
		if err != nil {
			return err
		}
		contents.Kind = Light
		contents.Full = u.record().Full
		if sent, err = u.write(ctx, contents); err != nil {
			return err
		}
	}
	u.setRecord(ctx, func(r *placeRecord) {
		r.Last = sent.String()
		r.Fingerprint = u.fingerprint
		r.ClockT = game.TimeIn(u.seen.View)
	})
	u.monitor.change(func() { u.monitor.health.LastSentT = sent.CreatedT })
	u.setBehind(false)
	return nil
}

// nextContents returns a full archive of the world that the last round saw, still without history and settings.
func (u *Uploader) nextContents(ctx context.Context) (Contents, error) {
	position, err := u.Tracker.Next(ctx, Request{After: NewestSequence(u.archives)}, u.seen.LastPlayers)
	// When the world's own disk fails, the archive matters most.
	if errors.Is(err, persist.ErrLost) || err != nil && !errors.Is(err, ErrNotRecorded) {
		return Contents{}, err
	}
	u.lastSequence = position.Sequence
	return Contents{
		Manifest: Manifest{
			Kind:            Full,
			WorldID:         persist.WorldID(u.worldID),
			WorldName:       u.worldName,
			Server:          u.Version,
			CreatedT:        time.Now().Unix(),
			Position:        position,
			Summary:         Summarize(u.seen.View),
			OmittedSettings: u.Omitted,
		},
		Save:   u.Encoder.Encode(u.seen.View).Text(),
		Access: u.seen.Access,
	}, nil
}

func (u *Uploader) write(ctx context.Context, contents Contents) (Archive, error) {
	archive, err := Write(ctx, u.Place, contents)
	if err != nil {
		return archive, err
	}
	u.Log.Debug().Stringer("archive", archive.Name).Int64("bytes", archive.Bytes).Msg("backup written")
	u.monitor.change(func() {
		u.monitor.health.Made++
		u.monitor.health.SentBytes += archive.Bytes
	})
	return archive, nil
}
