package cli

import (
	"io"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	. "driftlands/e2e/harness"
)

func TestOnlyTheWelcomeIsCompressedAndOnlyForAClientThatCanTakeIt(t *testing.T) {
	t.Parallel()
	d := Serve(t, BigWorld(t, 5000))
	const webKit = "AppleWebKit/605.1.15 (KHTML, like Gecko) "
	for _, c := range []struct {
		offers       bool
		userAgent    string
		isCompressed bool
	}{
		{false, "", false},
		{true, "", true},
		{true, "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) " + webKit + "Chrome/140.0.0.0 Safari/537.36", true},
		{true, "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) " + webKit + "Version/18.0 Safari/605.1.15", false},
		{true, "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) " + webKit + "CriOS/140.0 Safari/604.1", false},
	} {
		p, bytes := d.JoinCounting(c.offers, c.userAgent)
		if structures := len(p.Tables()["structures"]); structures != 5000 || (*bytes < 100_000) != c.isCompressed {
			t.Errorf("%+v: %d structures in %d bytes", c, structures, *bytes)
		}
		before := *bytes
		p.MustDo("say", Fields{"text": strings.Repeat("a", 500)})
		if *bytes-before < 500 {
			t.Errorf("%+v: a tick with 500 letters took %d bytes", c, *bytes-before)
		}
	}
}

func TestCompressionGetsAClientPastNoLimit(t *testing.T) {
	t.Parallel()
	d := Serve(t, NewWorld(t))
	d.Dialer.EnableCompression = true
	const compressedTextOf8Bytes, noMask = "\xc1\x88", "\x00\x00\x00\x00"
	for name, deflated := range map[string]string{"corrupt": "\xff\xff\xff\xff\xff\xff\xff\xff", "cut short": "\x00\x40\x00\xbf\xffabc"} {
		Check(t, d.FloodUntil(name, 4000, func(ws *websocket.Conn) error {
			_, err := io.WriteString(ws.NetConn(), compressedTextOf8Bytes+noMask+deflated)
			return err
		}))
	}
	// 400 of these are few enough, and small on the wire. Decompressed, they are past the burst of 2 MiB.
	ws, err := d.JoinRaw("padded")
	Check(t, err)
	defer ws.Close()
	for range 400 {
		_ = ws.WriteMessage(websocket.TextMessage, []byte(`{"type":"move","dx":0,"dy":0`+strings.Repeat(" ", 8000)+"}"))
	}
	Check(t, WantClose(ws, 4007))
}
