package cli

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	. "driftlands/e2e/harness"
)

// writeBrowserCertificate returns a file with a self-signed certificate and its key.
// It uses ECDSA, because browsers do not accept Ed25519.
func writeBrowserCertificate(t *testing.T) string {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	Check(t, err)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1),
		NotAfter:     time.Now().Add(time.Hour),
		DNSNames:     []string{"lan.test"},
	}
	template.Subject.CommonName = "lan.test"
	cert, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	Check(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	Check(t, err)
	path := filepath.Join(t.TempDir(), "certificate.pem")
	Check(t, os.WriteFile(path, slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
	), 0o600))
	return path
}

func TestQRCodesDecodeToTheirText(t *testing.T) {
	t.Parallel()
	requireNodeModules(t)
	runNodeTests(t, nil, "qr.test.js")
}

func TestSlowlyTheHostPageInABrowser(t *testing.T) {
	skipUnlessSlow(t)
	t.Parallel()
	runBrowserTests(t, []string{"CERTIFICATE=" + writeBrowserCertificate(t)}, "host.test.js", "host-lag.test.js")
}
