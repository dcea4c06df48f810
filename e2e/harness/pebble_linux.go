package harness

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gorilla/websocket"
	"github.com/miekg/dns"
)

// BuildPebble returns the path of Let's Encrypt's test authority, which go.mod lists as a tool.
var BuildPebble = sync.OnceValues(func() (string, error) {
	path, err := exec.Command("go", "tool", "-n", "pebble").Output()
	return strings.TrimSpace(string(path)), err
})

// A Pebble is a certificate authority. It finds every name at 127.0.0.1, and refuses blocked.example.
type Pebble struct {
	t         *testing.T
	Directory string
	// OwnCertificate is the file that a server must trust to talk to the authority.
	OwnCertificate string

	cmd      *exec.Cmd
	Log      LogFile
	RootsURL string
	Client   *http.Client
}

// NewPebble prepares an authority at ip that validates on a port. lifetimes are in seconds, by profile.
func NewPebble(t *testing.T, ip string, port int, lifetimes map[string]int) *Pebble {
	program, err := BuildPebble()
	Check(t, err)
	dir := t.TempDir()
	_, listen, _ := net.SplitHostPort(FreeAddress(t).String())
	_, manage, _ := net.SplitHostPort(FreeAddress(t).String())
	p := &Pebble{
		t:              t,
		Directory:      "https://" + ip + ":" + listen + "/dir",
		RootsURL:       "https://" + ip + ":" + manage + "/roots/0",
		OwnCertificate: filepath.Join(dir, "cert.pem"),
	}
	key, dialer := WriteCertificateFor(t, p.OwnCertificate, net.ParseIP(ip))
	p.Client = &http.Client{Transport: &http.Transport{TLSClientConfig: dialer.TLSClientConfig}}
	Check(t, os.WriteFile(filepath.Join(dir, "key.pem"), key, 0o600))

	profiles := Fields{}
	for name, secs := range lifetimes {
		profiles[name] = Fields{"description": name, "validityPeriod": secs}
	}
	config, err := json.Marshal(Fields{"pebble": Fields{
		"listenAddress": ip + ":" + listen, "managementListenAddress": ip + ":" + manage,
		"certificate": "cert.pem", "privateKey": "key.pem", "keyAlgorithm": "ecdsa",
		"tlsPort": port, "httpPort": 1, "domainBlocklist": []string{"blocked.example"}, "profiles": profiles,
		"retryAfter": Fields{"authz": 1, "order": 1},
	}})
	Check(t, err)
	Check(t, os.WriteFile(filepath.Join(dir, "pebble.json"), config, 0o600))

	p.cmd = exec.Command(program, "-config", "pebble.json", "-dnsserver", serveDNS(t))
	p.cmd.Dir = dir
	p.cmd.Env = []string{"PEBBLE_VA_NOSLEEP=1", "PEBBLE_AUTHZREUSE=0"}
	p.Log = LogTo(t, p.cmd)
	p.cmd.Stdout = p.cmd.Stderr
	return p
}

func serveDNS(t *testing.T) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(t, err)
	server := &dns.Server{Listener: listener, Handler: dns.HandlerFunc(func(w dns.ResponseWriter, query *dns.Msg) {
		reply := new(dns.Msg).SetReply(query)
		if question := query.Question[0]; question.Qtype == dns.TypeA {
			header := dns.RR_Header{Name: question.Name, Rrtype: dns.TypeA, Class: dns.ClassINET}
			reply.Answer = []dns.RR{&dns.A{Hdr: header, A: net.IPv4(127, 0, 0, 1)}}
		}
		_ = w.WriteMsg(reply)
	})}
	go func() { _ = server.ActivateAndServe() }()
	t.Cleanup(func() { _ = listener.Close() })
	return listener.Addr().String()
}

func (p *Pebble) Start() *Pebble {
	Check(p.t, p.cmd.Start())
	p.t.Cleanup(p.Stop)
	Eventually(p.t, "Pebble answers", func() bool { return p.Get(p.Directory) != nil && p.Get(p.RootsURL) != nil })
	return p
}

func (p *Pebble) Stop() {
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
}

func (p *Pebble) Get(url string) []byte {
	response, err := p.Client.Get(url)
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return body
}

// Dialer trusts only the certificates that this authority issues.
func (p *Pebble) Dialer() *websocket.Dialer {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(p.Get(p.RootsURL))
	return &websocket.Dialer{TLSClientConfig: &tls.Config{RootCAs: roots}}
}

// Orders counts the orders that the authority has been asked for, but not the repeats after a refused nonce.
func (p *Pebble) Orders() int { return strings.Count(p.Log.String(), "Added order ") }

func (p *Pebble) Requests() int { return strings.Count(p.Log.String(), "POST /") }
