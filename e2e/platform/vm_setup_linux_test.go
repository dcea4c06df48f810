package platform

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "driftlands/e2e/harness"
)

// What the tests put into a virtual machine: the manual's commands, builds, and a certificate authority.

var commandBlock = regexp.MustCompile("(?s)```sh\n(.*?) *```")

// manual returns the blocks of commands in one section of a page, word for word.
func manual(t *testing.T, page, heading string) (blocks []string) {
	_, section, _ := strings.Cut(ReadFile(t, "../docs/"+page), "# "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n#")
	for _, match := range commandBlock.FindAllStringSubmatch(section, -1) {
		blocks = append(blocks, match[1])
	}
	if blocks == nil {
		t.Fatalf("%s has no commands under %q", page, heading)
	}
	return blocks
}

// manualCell returns the code in a table of a page: in the row that starts with rowName, and in a column counted from 1.
func manualCell(t *testing.T, page, rowName string, column int) string {
	_, row, found := strings.Cut(ReadFile(t, "../docs/"+page), "| "+rowName)
	if !found {
		t.Fatalf("%s has no row %q", page, rowName)
	}
	return strings.Split(strings.Split(row, "|")[column-1], "`")[1]
}

// A sourceEdit replaces some text of a file, for one build.
type sourceEdit struct{ file, old, new string }

// buildWith returns the path of a build that has a fault on purpose.
func buildWith(t *testing.T, edits ...sourceEdit) string {
	dir := t.TempDir()
	replacements := map[string]string{}
	for _, edit := range edits {
		path, err := filepath.Abs("../" + edit.file)
		Check(t, err)
		before, after, found := strings.Cut(ReadFile(t, path), edit.old)
		if !found {
			t.Fatalf("%s no longer has %q", edit.file, edit.old)
		}
		replacements[path] = filepath.Join(dir, filepath.Base(path))
		Check(t, os.WriteFile(replacements[path], []byte(before+edit.new+after), 0o600))
	}
	overlay, _ := json.Marshal(Fields{"Replace": replacements})
	Check(t, os.WriteFile(dir+"/overlay.json", overlay, 0o600))
	Output(t, exec.Command("go", "build", "-trimpath", "-overlay", dir+"/overlay.json", "-o", dir, "../cmd/driftlandsd"))
	return dir + "/driftlandsd"
}

// A guestAuthority is Pebble inside a virtual machine. It validates game.example on the machine's port 443.
type guestAuthority struct {
	ip, directory  string
	ownCertificate string // the file that a server must trust to talk to the authority
	ownKey         []byte
}

func newGuestAuthority(t *testing.T, ip string) guestAuthority {
	a := guestAuthority{ip: ip, directory: "https://" + ip + ":14000/dir", ownCertificate: t.TempDir() + "/cert.pem"}
	a.ownKey, _ = WriteCertificateFor(t, a.ownCertificate, net.ParseIP(ip))
	return a
}

// start returns the settings of a client that trusts only this authority's certificates for game.example.
func (a guestAuthority) start(v *vm) *tls.Config {
	program, err := BuildPebble()
	Check(v.t, err)
	v.run("mkdir /opt/pebble")
	v.upload(program, "/opt/pebble/pebble")
	v.upload(a.ownCertificate, "/opt/pebble/cert.pem")
	v.write("/opt/pebble/key.pem", string(a.ownKey))
	v.write("/opt/pebble/config.json", `{"pebble": {"listenAddress": ":14000", "managementListenAddress": ":15000",
		"certificate": "cert.pem", "privateKey": "key.pem", "keyAlgorithm": "ecdsa", "tlsPort": 443, "httpPort": 1}}`)
	v.run("systemd-run --working-directory /opt/pebble -E PEBBLE_VA_NOSLEEP=1 /opt/pebble/pebble -config config.json")
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(v.await("curl -sf --cacert /opt/pebble/cert.pem https://" + a.ip + ":15000/roots/0")))
	return &tls.Config{RootCAs: roots, ServerName: "game.example"}
}

// buildWalls has Ada build a row of walls, from the first that is missing, and waits until they are durable.
// driftlandsd is how an operator runs a command in that machine.
func buildWalls(v *vm, d *Daemon, driftlandsd string, total int) Player {
	v.t.Helper()
	ada := d.Join("Ada")
	v.run(driftlandsd + " give Ada wood 20")
	for x := len(ada.Tables()["structures"]); x < total; x++ {
		ada.AwaitDurable(ada.PlaceWall(x - 3))
	}
	return ada
}

// wantAdasWalls joins without an invite, so it also shows that the world knows Ada.
func wantAdasWalls(d *Daemon, total int) {
	d.T.Helper()
	d.Invite = ""
	var ada Player
	Within(d.T, vmPatience, "Ada can join", func() bool {
		c, err := d.Dial("Ada")
		ada = Player{Client: c, T: d.T}
		return err == nil
	})
	defer ada.Close()
	if walls := len(ada.Tables()["structures"]); walls != total {
		d.T.Fatalf("there are %d walls, not %d", walls, total)
	}
}
