package harness

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"
)

// Patience allows for two checks of the router, and an order.
const Patience = time.Minute

// A BannerServer is a running server whose banners can be read.
type BannerServer struct {
	*Daemon
	Banner, Log LogFile
}

func StartWithBanner(t *testing.T, cmd *exec.Cmd) BannerServer {
	s := BannerServer{Daemon: &Daemon{T: t, Cmd: cmd}}
	s.Banner = LogTo(t, cmd)
	cmd.Stdout = cmd.Stderr
	s.Log = LogTo(t, cmd)
	Check(t, cmd.Start())
	t.Cleanup(s.Kill)
	return s
}

var offeredLink = regexp.MustCompile(`Send this link to your friends:\n(\S+#invite=(\S+))\n.`)

// AwaitLink waits until the last link that the host is told to send begins with prefix.
func (s BannerServer) AwaitLink(prefix string) BannerServer {
	s.T.Helper()
	Within(s.T, Patience, "the banner offers "+prefix, func() bool {
		for _, match := range offeredLink.FindAllStringSubmatch(s.Banner.String(), -1) {
			s.Link, s.Invite = match[1], match[2]
		}
		return strings.HasPrefix(s.Link, prefix)
	})
	return s
}
