package daemon

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"

	"driftlands/internal/config"
)

// publicURLWarning says that the links may lead to another server, as when two worlds share
// one host.json. It is "" if the ports agree, or if the settings show that there is a proxy.
func publicURLWarning(settings config.Host, listening *net.TCPAddr) string {
	public, err := url.Parse(string(settings.PublicURL))
	if err != nil || settings.PublicURL == "" {
		return ""
	}
	port := cmp.Or(public.Port(), map[string]string{"http": "80", "https": "443"}[public.Scheme])
	hasProxy := len(settings.TrustedProxies) > 0 ||
		strings.Trim(public.Path, "/") != "" ||
		public.Scheme == "https" && settings.TLSCert == ""
	if hasProxy || port == strconv.Itoa(listening.Port) {
		return ""
	}
	return fmt.Sprintf("publicUrl names port %s, but this server listens on port %d. Unless a router, proxy or container "+
		"forwards one to the other, the links lead elsewhere; give this world its own --public-url", port, listening.Port)
}
