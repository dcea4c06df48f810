package host

import (
	"driftlands/internal/net/internet"
)

// reportInternet passes what has happened to the router, the certificate or the address on to the webhook.
func (h *Host) reportInternet() {
	for event, ok := h.Internet.NextEvent(); ok; event, ok = h.Internet.NextEvent() {
		h.webhook.Send(event)
	}
}

func (h *Host) addInternetMetrics() {
	m := h.Metrics
	health := func() internet.Health { return h.Internet.Health() }
	m.Gauge("router_healthy", "0 while --open-router cannot open the port.",
		func() float64 { return oneIf(!health().Has(internet.RouterCheck)) })
	m.Gauge("certificate_healthy", "0 while --https cannot get a certificate, or has one that is near its end.",
		func() float64 {
			now := health()
			return oneIf(!now.Has(internet.CertificateCheck) && !now.Has(internet.CertificateEndingCheck))
		})
	m.Gauge("certificate_expiry_timestamp_seconds", "When the certificate of --https ends, or 0 without one.",
		func() float64 { return float64(health().CertificateEndsT) })
	m.Counter("certificates_obtained_total", "Certificates that --https has got.",
		func() int64 { return health().Obtained })
	m.Gauge("address_change_timestamp_seconds", "When the server last left a public IP address, or 0.",
		func() float64 { return float64(health().ChangedT) })
}
