package cli

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	. "driftlands/e2e/harness"
)

func TestARenewedCertificateIsUsedWithoutDroppingAnyone(t *testing.T) {
	t.Parallel()
	data := NewWorld(t)
	certPath, keyPath := filepath.Join(data, "cert.pem"), filepath.Join(data, "key.pem")
	key, first := WriteCertificate(t, certPath)
	wantExit(t, 2, "go together", "config", "check", "--data-dir", data, "--tls-cert", certPath)
	wantExit(t, 2, "key.pem", "config", "check", "--data-dir", data, "--tls-cert", certPath, "--tls-key", keyPath)
	Check(t, os.WriteFile(keyPath, key, 0o600))
	d := Launch(t, ServeCommand(data, "--tls-cert", certPath, "--tls-key", keyPath))
	ada := d.JoinThrough(first, "Ada", nil)
	runCLI(t, data, "healthcheck", "--listen", d.Address, "--tls-cert", certPath)

	key, renewed := WriteCertificate(t, certPath)
	d.JoinThrough(first, "Bo", nil) // the new key is not written yet, so the old certificate is still in use
	Check(t, os.WriteFile(keyPath, key, 0o600))
	d.JoinThrough(renewed, "Cy", nil)
	ada.MustDo("say", Fields{"text": "still here"})
	d.Stop()
}

func TestAForwardedAddressCountsOnlyFromATrustedProxy(t *testing.T) {
	t.Parallel()
	for proxies, address := range map[string]string{
		"":                      "127.0.0.1",
		"10.0.0.0/8":            "127.0.0.1",
		"127.0.0.1":             "10.1.1.1",
		"127.0.0.1, 10.0.0.0/8": "198.51.100.2",
	} {
		var log strings.Builder
		cmd := ServeCommand(NewWorld(t), "--trusted-proxies", proxies)
		cmd.Stderr = &log
		d := Launch(t, cmd)
		_ = d.JoinThrough(new(websocket.Dialer), "Ada",
			http.Header{"X-Forwarded-For": {"192.0.2.1, 198.51.100.2", "10.1.1.1"}}).Close()
		d.Stop()
		WantIn(t, log.String(), `"name":"Ada","address":"`+address+`"`)
	}
}
