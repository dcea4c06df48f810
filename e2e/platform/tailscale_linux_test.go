package platform

import (
	"bufio"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"math/big"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	. "driftlands/e2e/harness"
)

const funnelName = "home.example.ts.net"

// certifyFunnel puts a certificate where tailscaled keeps its own, and returns its file and a friend who trusts it.
func certifyFunnel(t *testing.T, stateDir string) (string, *websocket.Dialer) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	Check(t, err)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), DNSNames: []string{funnelName},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(0, 3, 0),
	}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	Check(t, err)
	key, err := x509.MarshalECPrivateKey(private)
	Check(t, err)
	path, certPEM := filepath.Join(stateDir, "certs", funnelName), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})
	Check(t, os.Mkdir(filepath.Dir(path), 0o700))
	Check(t, os.WriteFile(path+".crt", certPEM, 0o600))
	Check(t, os.WriteFile(path+".key", pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: key}), 0o600))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certPEM)
	return path + ".crt", &websocket.Dialer{
		TLSClientConfig: &tls.Config{RootCAs: roots},
		NetDial:         func(network, _ string) (net.Conn, error) { return net.Dial(network, "127.0.0.1:443") },
	}
}

func TestOnPlatformTailscaleLetsAFriendIn(t *testing.T) {
	skipUnlessOnPlatforms(t)
	if devices, _ := net.Interfaces(); len(devices) != 1 {
		t.Fatal("this must run in a network namespace of its own")
	}
	// Tailscale takes a machine with only loopback to be offline. This cable leads nowhere.
	Output(t, exec.Command("sh", "-ec", "ip link set lo up; ip link add eth0 up type veth peer name far; ip link set far up; "+
		"ip addr add 192.168.1.2/24 dev eth0"))
	bin, state := t.TempDir(), t.TempDir()
	socket := "--socket=" + filepath.Join(state, "socket")
	certificate, friend := certifyFunnel(t, state)
	start := func(cmd *exec.Cmd) {
		cmd.Env = []string{"SSL_CERT_FILE=" + certificate, "TS_NO_LOGS_NO_SUPPORT=true", "TS_LOGS_DIR=" + state, "HOME=" + state}
		LogTo(t, cmd)
		Check(t, cmd.Start())
		t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	}
	program := func(name string) string { return filepath.Join(*platformsCache, name) }
	tailscale := func(args ...string) string {
		return Output(t, exec.Command(program("tailscale"), append([]string{socket}, args...)...))
	}
	isOpen := func() bool { return strings.Contains(tailscale("serve", "status", "--json"), funnelName) }

	m := Machine{T: t, DataDir: NewWorld(t), Env: []string{"PATH=" + bin}}
	serve := func() BannerServer {
		return StartWithBanner(t, m.Command("serve", "--tunnel", "tailscale", "--listen", "127.0.0.1:7780"))
	}
	s := serve()
	s.Banner.Await("Tailscale is not installed")
	wrapper := fmt.Sprintf("#!/bin/sh\necho $$ >%s/pid\nexec %s %s \"$@\"\n", bin, program("tailscale"), socket)
	WriteProgram(t, filepath.Join(bin, "tailscale"), wrapper)
	s.Log.Await("Tailscale is not running")
	start(exec.Command(program("tailscaled"), "--tun=userspace-networking", "--statedir="+state, socket))
	s.Log.Await("Tailscale is signed out")
	WantIn(t, m.Exits(1, "status", "--check"), "sign in")

	tailnet := exec.Command(program("tailnet"), t.TempDir())
	printed, err := tailnet.StdoutPipe()
	Check(t, err)
	start(tailnet)
	control, err := bufio.NewReader(printed).ReadString('\n')
	Check(t, err)
	tailscale("up", "--hostname=home", "--login-server="+strings.TrimSpace(control))
	s = s.AwaitLink("https://" + funnelName + "/")
	s.JoinThrough(friend, "Ada", nil).MustDo("say", Fields{"text": "hello"})
	s.Log.Await(`"address":"203.0.113.9"`)

	t.Log("The program is started again when it has ended.")
	pid, err := strconv.Atoi(strings.TrimSpace(ReadFile(t, filepath.Join(bin, "pid"))))
	Check(t, err)
	Check(t, syscall.Kill(pid, syscall.SIGKILL))
	Eventually(t, "the tunnel opens again", func() bool { return strings.Count(s.Log.String(), `"the tunnel is open"`) == 2 })
	s.JoinThrough(friend, "Bo", nil)

	t.Log("A stop closes the Funnel, and so does a kill.")
	if !isOpen() {
		t.Fatal("Tailscale lists no Funnel")
	}
	s.Stop()
	Eventually(t, "the Funnel is closed after a stop", func() bool { return !isOpen() })
	serve().AwaitLink("https://" + funnelName + "/").Kill()
	Eventually(t, "the Funnel is closed after a kill", func() bool { return !isOpen() })
}
