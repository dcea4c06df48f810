package internet

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"driftlands/internal/base/display"
	"driftlands/internal/net/internet/certs"
)

const maxReasonBytes = 500

// A Problem is something that the host must see to. The zero Problem stands for none.
type Problem struct{ Text, Advice string }

// Health is how the router, the certificate and the tunnel are doing.
type Health struct {
	HTTPS      bool `json:"https"`
	OpenRouter bool `json:"openRouter"`
	// Tunnel is the setting.
	Tunnel string `json:"tunnel"`
	// RouterPort is the public port that the router has agreed to forward, or 0.
	RouterPort     int    `json:"routerPort"`
	RouterProtocol string `json:"routerProtocol"`
	// CertificateEndsT is 0 while there is no certificate.
	CertificateEndsT int64 `json:"certificateEndsT"`
	// FormerURL is the last URL with an IP address that the server has left, at ChangedT.
	FormerURL string `json:"formerUrl"`
	ChangedT  int64  `json:"changedT"`

	// URL is "" while no public address is known.
	URL               string  `json:"-"`
	Router            Problem `json:"-"`
	Certificate       Problem `json:"-"`
	TunnelProblem     Problem `json:"-"`
	CertificateEnding Problem `json:"-"`
	// IsPending is true while the first answer of the router, the authority or the tunnel is awaited.
	IsPending bool `json:"-"`
	// WasReached is true if the authority has connected to this server at its present name, since the start.
	WasReached bool  `json:"-"`
	Obtained   int64 `json:"-"` // certificates since the start
}

// Health does not wait for the network or the disk.
func (m *Manager) Health() Health { return m.healthOf(m.snapshot(), time.Now()) }

func (m *Manager) healthOf(s state, now time.Time) Health {
	h := Health{
		HTTPS:          m.settings.HTTPS,
		OpenRouter:     m.settings.OpenRouter,
		Tunnel:         string(m.settings.Tunnel),
		RouterPort:     s.publicPort,
		RouterProtocol: s.router.Protocol,
		URL:            s.url,
		FormerURL:      s.address.FormerURL,
		ChangedT:       s.address.ChangedT,
		IsPending:      !s.hasAddress && m.settings.ReachesOut(),
		Obtained:       s.obtained,
	}
	name := nameOf(h.URL)
	switch {
	case s.tunnel.Problem != "":
		h.TunnelProblem = newProblem(s.tunnel.Problem, s.tunnel.Advice)
	case s.routerProblem.Text != "":
		h.Router = newProblem(s.routerProblem.Text, s.routerProblem.Advice)
	case s.router.Outer.IsValid() && isIP(h.URL) && name != s.router.Outer.String():
		h.Router = newProblem(fmt.Sprintf("the public URL has the address %s, but the router has %s", name, s.router.Outer),
			"leave --public-url out or give it a name, and restart")
	}
	if h.HTTPS {
		m.addCertificate(&h, s, name, now)
	}
	return h
}

func newProblem(text, advice string) Problem {
	// The text may come from the router or the authority.
	text = strings.ToValidUTF8(text[:min(len(text), maxReasonBytes)], "")
	return Problem{display.Text(text), advice}
}

func (m *Manager) addCertificate(h *Health, s state, name string, now time.Time) {
	leaf := m.renewer.Leaf()
	if leaf != nil && leaf.VerifyHostname(name) == nil {
		h.CertificateEndsT = leaf.NotAfter.Unix()
	}
	hasOutcome := name != "" && name == s.certifiedName
	h.WasReached = hasOutcome && s.wasReached
	h.IsPending = h.IsPending || s.mayOrder && !hasOutcome
	switch {
	case hasOutcome && s.outcome.Problem != "":
		h.Certificate = newProblem(fmt.Sprintf("the certificate for %s %s", name, s.outcome.Problem), adviceFor(s))
	case h.CertificateEndsT == 0 && !h.IsPending && h.Router.Text == "":
		h.Certificate = newProblem("there is no certificate, because this machine has lost its public address",
			"check its network, or give --public-url")
	}
	if h.CertificateEndsT != 0 && !h.IsPending && certs.ExpiresSoon(leaf, now) {
		text := "the certificate expires at " + display.Time(h.CertificateEndsT)
		if now.After(leaf.NotAfter) {
			text = "the certificate expired at " + display.Time(h.CertificateEndsT) + ", so browsers refuse the link"
		}
		h.CertificateEnding = newProblem(text, "fix what keeps it from being renewed, and check this machine's clock")
	}
}

const (
	checkTheWay = "check that the name leads here, and that no firewall blocks the port"
	checkServer = "check that the name and the port lead to this server, and not to another one or to a proxy"
	checkName   = "give a name or a public address that the authority certifies as --public-url"
	checkEmail  = "correct --acme-email, or leave it out"
)

// orderAdvice is the host's next step after an order has failed, by the type of the authority's error.
var orderAdvice = map[certs.Cause]string{
	"connection":            checkTheWay,
	"dns":                   "check that the name's DNS records exist, and lead here",
	"tls":                   checkServer,
	"unauthorized":          checkTheWay, // some authorities also say this when they cannot connect
	"incorrectResponse":     checkServer,
	"caa":                   "allow this authority in the CAA records of the name",
	"rejectedIdentifier":    checkName,
	"unsupportedIdentifier": checkName,
	"invalidContact":        checkEmail,
	"unsupportedContact":    checkEmail,
	"serverInternal":        "wait, because the fault is the authority's",
}

func adviceFor(s state) string {
	next := display.Time(s.outcome.Next.Unix())
	switch s.outcome.Cause {
	case certs.AuthorityDown:
		return "check this machine's connection, and --acme-directory if you gave it; the server retries by itself"
	case certs.CannotWrite:
		return "make room in the data folder, or let the server write there"
	case "rateLimited":
		return "wait, because the authority limits how often it is asked. The next order is at " + next
	}
	advice := cmp.Or(orderAdvice[s.outcome.Cause], "the server retries by itself")
	return fmt.Sprintf("%s. The next order is at %s; to order sooner, delete %s and restart", advice, next, s.orderLogPath)
}
