package cli

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gorilla/websocket"
	"golang.org/x/time/rate"

	"driftlands/internal/protocol"

	. "driftlands/e2e/harness"
)

// A slowLine reads at the speed of a poor mobile connection.
type slowLine struct {
	net.Conn
	limiter *rate.Limiter
}

func (s slowLine) Read(buffer []byte) (int, error) {
	n, err := s.Conn.Read(buffer[:min(len(buffer), s.limiter.Burst())])
	_ = s.limiter.WaitN(context.Background(), n) // n is within the burst
	return n, err
}

// startNginx puts the manual's recipe in front of a server, with room for a whole welcome. It returns the address.
// certificate is a file with a certificate and its key, or "" for plain HTTP.
func startNginx(t *testing.T, upstream, certificate string) string {
	_, location, _ := strings.Cut(ReadFile(t, "../docs/host/internet.md"), "```nginx\n")
	location, _, _ = strings.Cut(location, "```")
	dir, address := t.TempDir(), FreeAddress(t).String()
	listen := address
	if certificate != "" {
		listen += fmt.Sprintf(" ssl; ssl_certificate %[1]s; ssl_certificate_key %[1]s", certificate)
	}
	config := fmt.Sprintf(`daemon off; master_process off; pid nginx.pid; events {}
		http {
			access_log off;
			client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
			proxy_buffer_size 8m; proxy_buffers 4 8m;
			server { listen %s; %s }
		}`, listen, strings.Replace(location, "127.0.0.1:7780", upstream, 1))
	Check(t, os.WriteFile(filepath.Join(dir, "nginx.conf"), []byte(config), 0o600))
	StartTimed(t, exec.Command(RequireProgram(t, "nginx"), "-p", dir, "-c", "nginx.conf", "-e", "nginx.log"), address)
	return address
}

func TestSlowlyALargeWelcomeArrivesThroughABufferingProxyAndPlayGoesOn(t *testing.T) {
	skipUnlessSlow(t)
	t.Parallel()
	const bytesPerSecond = 128 << 10
	proxy := startNginx(t, Serve(t, BigWorld(t, 50_000)).Address, "")
	dialer := websocket.Dialer{NetDial: func(network, address string) (net.Conn, error) {
		conn, err := net.Dial(network, address)
		return slowLine{conn, rate.NewLimiter(bytesPerSecond, 16<<10)}, err
	}}
	ws, _, err := dialer.Dial("ws://"+proxy+"/game/ws", nil)
	Check(t, err)
	defer ws.Close()
	Check(t, ws.WriteJSON(protocol.Hello{Type: "hello", Protocol: protocol.Version, Token: TokenOf(BuilderName(0))}))
	_, message, err := ws.ReadMessage()
	Check(t, err)
	if len(message) < 40*bytesPerSecond {
		t.Fatalf("a welcome of %d bytes is too small for this test", len(message))
	}

	Check(t, ws.WriteJSON(Fields{"type": "say", "seq": 1, "text": "still here"}))
	for !bytes.Contains(message, []byte("still here")) {
		_, message, err = ws.ReadMessage()
		Check(t, err)
	}
}
