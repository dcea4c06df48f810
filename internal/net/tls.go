package net

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"sync"

	"github.com/rs/zerolog"
)

// A Certificate is a TLS certificate whose files are read again at each handshake, so a renewed certificate is
// used at once. Reading the files costs far less than the handshake.
type Certificate struct {
	certPath, keyPath string
	log               zerolog.Logger

	mu        sync.Mutex
	cert, key []byte // as last read, usable or not
	current   *tls.Certificate
}

// LoadCertificate reads two PEM files.
func LoadCertificate(certPath, keyPath string, log zerolog.Logger) (*Certificate, error) {
	c := &Certificate{certPath: certPath, keyPath: keyPath, log: log}
	_, err := c.reload()
	return c, err
}

func (c *Certificate) reload() (changed bool, err error) {
	cert, certErr := os.ReadFile(c.certPath)
	key, keyErr := os.ReadFile(c.keyPath)
	if c.current != nil && bytes.Equal(cert, c.cert) && bytes.Equal(key, c.key) {
		return false, nil
	}
	c.cert, c.key = cert, key
	pair, err := tls.X509KeyPair(cert, key)
	if err = cmp.Or(certErr, keyErr, err); err != nil {
		return true, fmt.Errorf("the certificate %s with the key %s: %w", c.certPath, c.keyPath, err)
	}
	c.current = &pair
	return true, nil
}

func (c *Certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if changed, err := c.reload(); err != nil { // a renewal may have replaced only one of the files so far
		c.log.Warn().Err(err).Msg("the certificate has changed but cannot be used, so the old one stays")
	} else if changed {
		c.log.Info().Time("expires", c.current.Leaf.NotAfter).Msg("certificate reloaded")
	}
	return c.current, nil
}

// WrapListener puts TLS on a listener.
func (c *Certificate) WrapListener(listener net.Listener) net.Listener {
	return newTLSListener(listener, &tls.Config{GetCertificate: c.get, NextProtos: []string{"http/1.1"}}, nil)
}
