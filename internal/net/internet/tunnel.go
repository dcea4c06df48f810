package internet

import (
	"context"
	"net/netip"
	"time"

	"driftlands/internal/config"
	"driftlands/internal/net/internet/funnel"
)

// tunnelPause is the wait before the tunnel's program is started again.
const tunnelPause = 3 * time.Second

func (m *Manager) keepTunnel(ctx context.Context, port uint16) {
	for ctx.Err() == nil {
		funnel.Run(ctx, netip.AddrPortFrom(config.TunnelAddress, port), func(found funnel.State) {
			if ctx.Err() != nil {
				return
			}
			if found.URL != "" {
				m.log.Info().Str("url", found.URL).Msg("the tunnel is open")
			}
			m.setURL(found.URL, func(s *state) { s.tunnel = found })
		})
		select {
		case <-ctx.Done():
		case <-time.After(tunnelPause):
		}
	}
}
