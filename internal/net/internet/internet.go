// Package internet makes the game's port reachable from outside, for --open-router, --https and --tunnel. It finds the public
// address, keeps the router's mapping, the certificate and the tunnel up to date, and says what stands in the way.
// It has goroutines of its own, outlasts the runs of a world, and knows nothing of the game.
package internet

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net/netip"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/config"
	"driftlands/internal/net/internet/certs"
	"driftlands/internal/net/internet/funnel"
	"driftlands/internal/net/internet/router"
)

const (
	// checkInterval is how soon a restart of the router, or a new address, is noticed.
	checkInterval = 20 * time.Second
	// removeTimeout keeps a router that does not answer from holding up a stop.
	removeTimeout = time.Second
)

// A Manager looks after one server's public address. Unless the settings reach out, it only notices when that address changes.
type Manager struct {
	settings config.Host
	// machineAddress returns a public address of this machine, or the zero address.
	machineAddress func() netip.Addr
	onLeave        func(formerURL, presentURL string) error
	log            zerolog.Logger
	renewer        certs.Renewer

	addressChecked chan struct{} // wakes the goroutine that renews
	changed        chan struct{}

	recording sync.Mutex // held while the address is stored

	mu    sync.Mutex
	state state
}

// A state is what the two goroutines have found.
type state struct {
	url           string // the last one that this process has found
	address       address
	hasAddress    bool // the first search for the address has ended
	mayOrder      bool // the authority's validation is expected to arrive here
	tunnel        funnel.State
	router        router.State
	routerProblem router.Problem
	publicPort    int // that the router forwards; 0 if it does not
	certifiedName string
	outcome       certs.Outcome // of the last attempt for certifiedName
	orderLogPath  string
	wasReached    bool // the authority has connected to certifiedName since the start
	obtained      int64
}

// AuthorityOf returns the certificate authority that the settings choose.
func AuthorityOf(settings config.Host) certs.Authority {
	return certs.Authority{
		Directory: settings.ACMEDirectory.Value(),
		Email:     string(settings.ACMEEmail),
		Dir:       settings.InternetDir(),
	}
}

// New starts nothing. onLeave is called when the server has left an IP address. After an error or a crash it is called again.
func New(settings config.Host, machineAddress func() netip.Addr, onLeave func(formerURL, presentURL string) error, log zerolog.Logger) *Manager {
	return &Manager{
		settings:       settings,
		machineAddress: machineAddress,
		onLeave:        onLeave,
		log:            log,
		renewer:        certs.Renewer{Authority: AuthorityOf(settings)},
		addressChecked: make(chan struct{}, 1),
		changed:        make(chan struct{}, 1),
	}
}

// TLSConfig is for the game's port.
func (m *Manager) TLSConfig() *tls.Config { return m.renewer.TLSConfig() }

// Changed gets a value when Health may have changed. It is for one reader.
func (m *Manager) Changed() <-chan struct{} { return m.changed }

// Load reads the last address and its certificate, so that the certificate serves from the first connection on. Call it before Run.
func (m *Manager) Load() {
	stored := readAddress(m.settings)
	m.update(func(s *state) { s.address = stored })
	name := cmp.Or(nameOf(string(m.settings.PublicURL)), nameOf(LastURL(m.settings)))
	if m.settings.HTTPS && name != "" {
		m.renewer.Select(name)
	}
}

// Run works for the server that listens at an address, until ctx ends. It then removes the router's mapping.
func (m *Manager) Run(ctx context.Context, listen netip.AddrPort) {
	if m.settings.Tunnel != "" {
		m.keepTunnel(ctx, listen.Port())
		return
	}
	var renewing sync.WaitGroup
	defer renewing.Wait()
	if m.settings.HTTPS {
		renewing.Go(func() { m.keepCertificate(ctx) })
	}
	mapping := &router.Mapping{PublicPort: uint16(m.settings.RouterPort(int(listen.Port()))), Listen: listen}
	for ctx.Err() == nil {
		m.checkAddress(ctx, mapping)
		select {
		case <-ctx.Done():
		case <-time.After(checkInterval):
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), removeTimeout)
	defer cancel()
	if err := mapping.Remove(ctx); err != nil {
		m.log.Warn().Err(err).Msg("the router's mapping could not be removed")
	}
}

// checkAddress asks the router for the port, if that is wanted, and works out the public URL.
func (m *Manager) checkAddress(ctx context.Context, mapping *router.Mapping) {
	var found router.State
	var problem router.Problem
	publicPort := 0
	if m.settings.OpenRouter {
		var err error
		found, err = mapping.Ensure(ctx)
		if ctx.Err() != nil {
			return
		}
		problem, _ = errors.AsType[router.Problem](err)
		if err == nil {
			publicPort = int(mapping.PublicPort)
		}
	}
	before := m.snapshot()
	if publicPort != 0 && (before.publicPort == 0 || found != before.router) {
		m.log.Info().Stringer("outerAddress", found.Outer).Int("port", publicPort).Str("protocol", found.Protocol).
			Msg("the router forwards the port")
	}
	url, isFromRouter := m.findURL(found.Outer, mapping)
	m.setURL(url, func(s *state) {
		s.wasReached = s.wasReached && publicPort == before.publicPort
		s.mayOrder = publicPort != 0 || url != "" && !isFromRouter && m.settings.AuthorityCanConnect()
		s.router = found
		s.routerProblem = problem
		s.publicPort = publicPort
	})
	signal(m.addressChecked)
}

// keepCertificate looks at the certificate after each check of the address, and orders one when that is due.
func (m *Manager) keepCertificate(ctx context.Context) {
	var due <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-m.addressChecked:
		case <-due:
		}
		before := m.snapshot()
		name := nameOf(before.url)
		if name == "" {
			continue
		}
		m.renewer.Select(name)
		if !before.mayOrder || name == before.certifiedName && time.Now().Before(before.outcome.Next) {
			continue
		}
		outcome := m.renewer.Renew(ctx)
		if ctx.Err() != nil {
			return
		}
		outcome.Next = outcome.Next.Round(0) // by the wall clock, which goes on while the machine sleeps
		due = time.After(time.Until(outcome.Next))
		m.recording.Lock()
		m.recordAddress(m.snapshot())
		m.recording.Unlock()
		m.noteOutcome(name, outcome)
	}
}

func (m *Manager) noteOutcome(name string, outcome certs.Outcome) {
	if outcome.IsNew {
		m.log.Info().Str("name", name).Time("expires", m.renewer.Leaf().NotAfter).Msg("certificate obtained")
	}
	m.update(func(s *state) {
		s.wasReached = outcome.WasReached || s.wasReached && name == s.certifiedName
		s.certifiedName = name
		s.outcome = outcome
		s.orderLogPath = m.renewer.OrderLogPath()
		if outcome.IsNew {
			s.obtained++
		}
	})
}

func (m *Manager) snapshot() state {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.state
}

func (m *Manager) update(change func(*state)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.state)
	signal(m.changed)
}

func signal(channel chan struct{}) {
	select {
	case channel <- struct{}{}:
	default:
	}
}
