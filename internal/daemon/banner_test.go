package daemon

import (
	"strings"
	"testing"

	"driftlands/internal/config"
	"driftlands/internal/net/internet"
)

func TestTheBannerClaimsNoMoreThanHasBeenChecked(t *testing.T) {
	for _, c := range []struct {
		url    string
		health internet.Health
		want   string
	}{
		{"http://127.0.0.1:7780/", internet.Health{}, "Only this machine"},
		{"http://localhost:7780/", internet.Health{}, "Only this machine"},
		{"http://192.168.1.2:7780/", internet.Health{}, "Only this network"},
		{"http://100.64.1.2:7780/", internet.Health{}, "Only this network"},
		{"http://[fd00::1]:7780/", internet.Health{}, "Only this network"},
		{"http://203.0.113.7:7780/", internet.Health{}, "Nothing has checked"},
		{"https://[2001:db8::7]/", internet.Health{WasReached: true}, "friends without IPv6 cannot join"},
		{"https://game.example/", internet.Health{}, "Nothing has checked"},
		{"https://game.example/", internet.Health{RouterPort: 443}, "nothing has checked that from outside"},
		{"https://game.example/", internet.Health{WasReached: true}, "The internet can open it"},
	} {
		banner := newBanner(config.Host{PublicURL: config.PublicURL(c.url)}, c.url, "the-invite", c.health)
		if !strings.Contains(banner.Text, c.want) || banner.Link != c.url+"#invite=the-invite" {
			t.Errorf("%s, %+v: %+v", c.url, c.health, banner)
		}
	}
}

func TestTheBannerOffersNoLinkThatTheServerWouldRefuse(t *testing.T) {
	for _, settings := range []config.Host{{}, {OpenRouter: true}} {
		banner := newBanner(settings, "http://203.0.113.7:7780/", "the-invite", internet.Health{})
		if banner.Link != "" || !strings.Contains(banner.Text, "are refused") || !strings.Contains(banner.Text, "add --https") {
			t.Errorf("%+v", banner)
		}
	}
	if banner := newBanner(config.Host{}, "http://192.168.1.2:7780/", "the-invite", internet.Health{}); banner.Link == "" {
		t.Errorf("%+v", banner)
	}
}
