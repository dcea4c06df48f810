package pgtest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"time"
)

// UseTLS makes the server offer TLS, with a self-signed certificate for 127.0.0.1 that is valid for a day.
// It returns the certificate's path.
func (s *Server) UseTLS(validFrom time.Time) (certificatePath string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	s.check(err)
	template := &x509.Certificate{
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore:   validFrom,
		NotAfter:    validFrom.Add(24 * time.Hour),
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	s.check(err)
	private, err := x509.MarshalPKCS8PrivateKey(key)
	s.check(err)
	s.writeFile("data/server.key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))
	certificatePEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	certificatePath = s.writeFile("data/server.crt", certificatePEM)
	s.Set("ssl", "on")
	s.Crash() // after a mere reload, there is no way to know when a new certificate has taken effect
	s.Restart()
	return certificatePath
}
