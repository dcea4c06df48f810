package harness

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"math/big"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"driftlands/internal/client"
	"driftlands/internal/protocol"
)

// WriteCertificate writes a new certificate, and returns its key and a dialer that trusts only that certificate.
func WriteCertificate(t testing.TB, certPath string) (keyPEM []byte, dialer *websocket.Dialer) {
	return WriteCertificateFor(t, certPath, net.IP{127, 0, 0, 1})
}

func WriteCertificateFor(t testing.TB, certPath string, ip net.IP) (keyPEM []byte, dialer *websocket.Dialer) {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1),
		NotAfter:     time.Now().Add(time.Hour),
		IPAddresses:  []net.IP{ip},
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	Check(t, err)
	key, _ := x509.MarshalPKCS8PrivateKey(private)
	certPEM, roots := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), x509.NewCertPool()
	roots.AppendCertsFromPEM(certPEM)
	Check(t, os.WriteFile(certPath, certPEM, 0o644))
	keyPEM = pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
	return keyPEM, &websocket.Dialer{TLSClientConfig: &tls.Config{RootCAs: roots}}
}

// NewCertificateFiles returns the flags for a new certificate, its path, and a dialer that trusts it.
func NewCertificateFiles(t testing.TB) (flags []string, certPath string, dialer *websocket.Dialer) {
	dir := t.TempDir()
	certPath, keyPath := filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
	key, dialer := WriteCertificate(t, certPath)
	Check(t, os.WriteFile(keyPath, key, 0o600))
	return []string{"--tls-cert", certPath, "--tls-key", keyPath}, certPath, dialer
}

func (d *Daemon) JoinThrough(dialer *websocket.Dialer, name string, header http.Header) Player {
	d.T.Helper()
	ws, _, err := dialer.Dial("ws"+strings.TrimPrefix(strings.Split(d.Link, "#")[0], "http")+"ws", header)
	Check(d.T, err)
	c, err := client.Join(ws, protocol.Hello{Token: TokenOf(name), Name: name, Invite: d.Invite})
	Check(d.T, err)
	d.T.Cleanup(func() { _ = c.Close() })
	return Player{c, d.T}
}
