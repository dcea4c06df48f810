package daemon

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"driftlands/internal/admin"
	"driftlands/internal/base/display"
	"driftlands/internal/config"
	"driftlands/internal/net/internet"
	"driftlands/internal/net/internet/router"
	"driftlands/internal/store/access"
)

// A Banner is what the host is shown at the start.
type Banner struct {
	Text string
	// Link is the link in Text, or "" if that is known not to work.
	Link string
}

// showBanners calls OnBanner as soon as there is something to say, and again when the link or what stands in its way
// changes. It returns when the daemon has let go of the world.
func (d *daemon) showBanners(invites *access.List) {
	var shown string
	for {
		health := d.internet.Health()
		url := d.gameURL(d.Host, health)
		topic := url + invites.StandingInvite()
		for kind, problem := range obstaclesByKind(health, time.Now()) {
			if problem.Text != "" {
				topic += fmt.Sprint(" ", kind)
			}
		}
		if !health.IsPending && topic != shown {
			shown = topic
			d.OnBanner(newBanner(d.Host, url, invites.StandingInvite(), health))
		}
		if !d.Host.ReachesOut() {
			return
		}
		select {
		case <-d.internet.Changed():
		case <-d.released:
			return
		}
	}
}

// obstaclesByKind has a place for each kind of problem, which is filled if that problem keeps friends out now.
// A renewal that fails does not, while the certificate lasts.
func obstaclesByKind(health internet.Health, now time.Time) []internet.Problem {
	switch {
	case health.Tunnel != "":
		return []internet.Problem{health.TunnelProblem}
	case health.HTTPS && health.CertificateEndsT < now.Unix():
		return []internet.Problem{health.Router, health.Certificate, health.CertificateEnding}
	case !health.WasReached:
		return []internet.Problem{health.Router}
	}
	return nil
}

// obstacles lists the problems that keep friends out now.
func obstacles(health internet.Health) []internet.Problem {
	return slices.DeleteFunc(obstaclesByKind(health, time.Now()), func(p internet.Problem) bool { return p.Text == "" })
}

// newBanner puts the link on a line of its own. invite is "" if there is no standing invite.
func newBanner(settings config.Host, url, invite string, health internet.Health) Banner {
	heading := "Send this link to your friends:"
	link := admin.Link(url, invite)
	if invite == "" {
		heading = "The standing invite is revoked; `driftlandsd invite create` makes another. Those who have played join at:"
		link = url
	}
	found := obstacles(health)
	if len(found) == 0 && refusesOwnLink(settings, url) {
		return Banner{Text: fmt.Sprintf("The world is running, but %s.\nWhat to do: %s.\n"+
			"To accept the risk instead, add --public-url %s. Only then does this link work:\n%s\n",
			plainProblem, plainAdvice(settings), url, link)}
	}
	if len(found) == 0 {
		lines := append([]string{heading, link, audience(settings, url, health)}, hints(settings, url, health)...)
		return Banner{strings.Join(lines, "\n") + "\n", link}
	}

	text := "The world is running, but friends on the internet cannot join yet:\n"
	for _, problem := range found {
		text += fmt.Sprintf("  %s.\n  What to do: %s.\n", problem.Text, display.Text(problem.Advice))
	}
	switch {
	case health.URL != "":
		return Banner{Text: text + "The server keeps trying. Once it succeeds, the link is:\n" + link + "\n"}
	case settings.HTTPS:
		return Banner{Text: text + "The server keeps trying, and prints the link when it has one.\n"}
	}
	text += "The server keeps trying. Meanwhile there is this link:\n" + link + "\n"
	return Banner{text + audience(settings, url, internet.Health{}) + "\n", link}
}

const plainProblem = "friends on the internet are refused, because plain HTTP would let others steal their characters"

// refusesOwnLink reports whether the link is for the internet, and the server takes no plain HTTP from there.
func refusesOwnLink(settings config.Host, url string) bool {
	ip, _ := netip.ParseAddr(config.PublicURL(url).Parsed().Hostname())
	return !settings.UsesTLS() && settings.PublicURL == "" && (settings.OpenRouter || router.IsPublic(ip))
}

func plainAdvice(settings config.Host) string {
	if settings.OpenRouter {
		return "add --https"
	}
	return "add --https --listen :443 or, behind a proxy, give its https:// address as --public-url"
}

// audience says who can open a link, and claims no more than has been checked.
func audience(settings config.Host, url string, health internet.Health) string {
	name := config.PublicURL(url).Parsed().Hostname()
	ip, err := netip.ParseAddr(name)
	switch {
	case ip.IsLoopback() || strings.EqualFold(name, "localhost"):
		return "Only this machine can open it."
	case err == nil && !router.IsPublic(ip):
		return "Only this network can open it, and only if this machine's firewall allows that."
	case ip.Is6():
		return "It has an IPv6 address, so friends without IPv6 cannot join. " +
			"To let them in, give this machine's public IPv4 address, or a name for it, as --public-url."
	case health.Tunnel != "":
		return "It is meant for the internet. Tailscale has opened a Funnel there; a new one can take ten minutes to be found."
	case health.WasReached && settings.ACMEDirectory.IsLetsEncrypt():
		return "The internet can open it: Let's Encrypt has reached this server there."
	case health.WasReached:
		return "It is meant for the internet. The certificate authority has reached this server; nobody else has tried."
	case health.RouterPort != 0:
		return fmt.Sprintf("It is meant for the internet. The router has agreed to forward port %d, "+
			"but nothing has checked that from outside.", health.RouterPort)
	}
	return "It is meant for the internet, or wherever that address is known. Nothing has checked that it leads here."
}

func hints(settings config.Host, url string, health internet.Health) (lines []string) {
	if settings.OpenRouter && !settings.UsesTLS() {
		lines = append(lines, "It is plain HTTP, so others on the way can read the players' secrets. --https prevents that.")
	}
	ip, notIP := netip.ParseAddr(config.PublicURL(url).Parsed().Hostname())
	switch {
	case health.RouterPort != 0 && notIP == nil:
		lines = append(lines, "Better give a dynamic DNS name as --public-url: "+
			"a home's address changes, and browsers keep their characters by address.")
	case settings.PublicURL != "" || settings.ReachesOut():
	case settings.UsesTLS() || ip.IsLoopback():
		lines = append(lines, "If friends reach this machine by another address, give it as --public-url.")
	default:
		lines = append(lines, "For friends elsewhere, add --https --open-router, or --tunnel tailscale. "+
			"If they reach this machine by another address, as in a container, give it as --public-url.")
	}
	return lines
}
