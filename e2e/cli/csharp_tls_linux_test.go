package cli

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	. "driftlands/e2e/harness"
)

// A trustStore is a folder with the roots that one C# program trusts.
type trustStore string

func (s trustStore) file() string { return filepath.Join(string(s), "roots.pem") }

// env has one variable for .NET, and one for Mono.
func (s trustStore) env() []string {
	return []string{"SSL_CERT_FILE=" + s.file(), "XDG_CONFIG_HOME=" + string(s)}
}

func (h *csharpHost) trust(root []byte) {
	Check(h.t, os.WriteFile(h.roots.file(), root, 0o600))
	if h.isMono {
		cmd := exec.Command(RequireProgram(h.t, "cert-sync"), "--user", h.roots.file())
		cmd.Env = append(os.Environ(), h.roots.env()...)
		Output(h.t, cmd)
	}
}

// serveHTTPS lets the server order a certificate for its IP address.
func (h *csharpHost) serveHTTPS() *Daemon {
	port := FreeAddress(h.t).Port
	authority := NewPebble(h.t, "127.0.0.1", port, map[string]int{"default": 3600, "shortlived": 3600}).Start()
	h.trust(authority.Get(authority.RootsURL))
	m := Machine{T: h.t, DataDir: NewWorld(h.t), Env: []string{"SSL_CERT_FILE=" + authority.OwnCertificate}}
	host := secureHost{m, h.t, authority, port, newEventLog(h.t)}
	return host.serve("127.0.0.1").AwaitLink(host.url("127.0.0.1")).Daemon
}

// A keyPair is a certificate with its key. Mono does not know the Ed25519 keys that the other tests use.
type keyPair struct {
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

// issue signs the template. A nil issuer makes it sign itself.
func issue(t *testing.T, template *x509.Certificate, issuer *keyPair) *keyPair {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	Check(t, err)
	if issuer == nil {
		issuer = &keyPair{template, key}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.certificate, key.Public(), issuer.key)
	Check(t, err)
	certificate, err := x509.ParseCertificate(der)
	Check(t, err)
	return &keyPair{certificate, key}
}

func (p *keyPair) certificatePEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.certificate.Raw})
}

func newRoot(t *testing.T) *keyPair {
	return issue(t, &x509.Certificate{
		Subject:               pkix.Name{CommonName: "Test root"},
		NotBefore:             time.Now().Add(-time.Hour),
		NotAfter:              time.Now().Add(time.Hour),
		IsCA:                  true,
		BasicConstraintsValid: true,
		KeyUsage:              x509.KeyUsageCertSign,
	}, nil)
}

// serveTLS serves a certificate for 127.0.0.1 that is valid, or has the named fault.
func (h *csharpHost) serveTLS(kind string) *Daemon {
	if h.root == nil {
		h.root = newRoot(h.t)
		h.trust(h.root.certificatePEM())
	}
	issuer := h.root
	template := &x509.Certificate{
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().Add(time.Hour),
		IPAddresses: []net.IP{{127, 0, 0, 1}},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	switch kind {
	case "untrusted":
		issuer = newRoot(h.t)
	case "forged": // it names the trusted root as its issuer, but another key has signed it
		issuer = newRoot(h.t)
		issuer.certificate.SubjectKeyId = h.root.certificate.SubjectKeyId
	case "expired":
		template.NotAfter = time.Now().Add(-time.Minute)
	case "for another address":
		template.IPAddresses = []net.IP{{127, 0, 0, 2}}
	case "for a client":
		template.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}
	case "valid":
	default:
		h.t.Fatalf("no certificate is %q", kind)
	}
	leaf := issue(h.t, template, issuer)
	key, err := x509.MarshalPKCS8PrivateKey(leaf.key)
	Check(h.t, err)
	path := filepath.Join(h.t.TempDir(), "server.pem")
	bundle := append(leaf.certificatePEM(), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	Check(h.t, os.WriteFile(path, bundle, 0o600))
	return Launch(h.t, ServeCommand(NewWorld(h.t), "--tls-cert", path, "--tls-key", path))
}
