package certs

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/mholt/acmez/v3"
	"github.com/mholt/acmez/v3/acme"
)

const (
	orderTimeout = 3 * time.Minute
	// ipProfile is the only profile under which Let's Encrypt issues a certificate for an IP address.
	ipProfile = "shortlived"
)

// order returns a new certificate chain and its key, as PEM.
func (r *Renewer) order(ctx context.Context, meta acme.DirectoryMeta) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, orderTimeout)
	defer cancel()
	client := acmez.Client{
		Client:           r.client(),
		ChallengeSolvers: map[string]acmez.Solver{acme.ChallengeTypeTLSALPN01: &r.solver},
	}
	account, err := r.Authority.register(ctx, client.Client)
	if err != nil {
		return nil, err
	}
	key, keyPEM, err := newKey()
	if err != nil {
		return nil, err
	}
	request, err := acmez.NewCSR(key, []string{r.name})
	if err != nil {
		return nil, err
	}
	params, err := acmez.OrderParametersFromCSR(account, request)
	if err != nil {
		return nil, err
	}
	if _, isOffered := meta.Profiles[ipProfile]; isOffered && net.ParseIP(r.name) != nil {
		params.Profile = ipProfile
	}
	// Naming the old certificate can exempt an order from rate limits. It can also be refused, so a retry leaves it out.
	if r.schedule.isSuggested && r.orders.Failed == 0 {
		params.Replaces = r.Leaf()
	}
	chains, err := client.ObtainCertificate(ctx, params)
	if err != nil {
		return nil, err
	}
	if len(chains) == 0 {
		return nil, errors.New("the authority has sent no certificate")
	}
	return append(chains[0].ChainPEM, keyPEM...), nil
}

// register returns the account of this machine's key. The authority makes one only if it does not know the key.
func (a Authority) register(ctx context.Context, client *acme.Client) (acme.Account, error) {
	key, err := a.accountKey()
	if err != nil {
		return acme.Account{}, err
	}
	wanted := acme.Account{PrivateKey: key, TermsOfServiceAgreed: true}
	if a.Email != "" {
		wanted.Contact = []string{"mailto:" + a.Email}
	}
	contact := slices.Clone(wanted.Contact) // the answer is decoded into wanted.Contact
	account, err := client.NewAccount(ctx, wanted)
	if err == nil && contact != nil {
		// A known account keeps its old mail address until it is updated. A failure here must not stop a renewal.
		_, _ = client.UpdateAccount(ctx, acme.Account{PrivateKey: key, Location: account.Location, Contact: contact})
	}
	return account, err
}

// accountKey reads the first key in or below the account's folder. If there is none, it stores a new one.
func (a Authority) accountKey() (*ecdsa.PrivateKey, error) {
	folder := a.path(accountFolder)
	path := filepath.Join(folder, "account.key")
	_ = filepath.WalkDir(folder, func(found string, _ fs.DirEntry, _ error) error {
		if filepath.Ext(found) != ".key" {
			return nil
		}
		path = found
		return fs.SkipAll
	})
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		key, keyPEM, err := newKey()
		if err != nil {
			return nil, err
		}
		return key, writePrivate(path, keyPEM)
	}
	if err != nil {
		return nil, err
	}
	if block, _ := pem.Decode(text); block != nil {
		if key, err := x509.ParseECPrivateKey(block.Bytes); err == nil {
			return key, nil
		}
	}
	return nil, fmt.Errorf("the account's key is damaged; to get a new account, delete %s", folder)
}

func newKey() (key *ecdsa.PrivateKey, asPEM []byte, err error) {
	key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	encoded, err := x509.MarshalECPrivateKey(key)
	return key, pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: encoded}), err
}

// A solver holds the certificate that proves to the authority that the name leads here.
type solver struct {
	proof    atomic.Pointer[tls.Certificate] // nil unless an order is under way
	wasAsked atomic.Bool
}

// Present implements acmez.Solver.
func (s *solver) Present(_ context.Context, challenge acme.Challenge) error {
	proof, err := acmez.TLSALPN01ChallengeCert(challenge)
	s.proof.Store(proof)
	return err
}

// CleanUp implements acmez.Solver.
func (s *solver) CleanUp(context.Context, acme.Challenge) error {
	s.proof.Store(nil)
	return nil
}

func isChallenge(hello *tls.ClientHelloInfo) bool {
	return slices.Equal(hello.SupportedProtos, []string{acmez.ACMETLS1Protocol})
}

func (s *solver) answer() (*tls.Certificate, error) {
	proof := s.proof.Load()
	if proof == nil {
		return nil, errors.New("no order is under way")
	}
	s.wasAsked.Store(true)
	return proof, nil
}
