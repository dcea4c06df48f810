package platform

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	. "driftlands/e2e/harness"
)

// vmPatience is how long a test waits for anything in a virtual machine, whose processor is emulated.
const vmPatience = 5 * time.Minute

// A vm is a Debian virtual machine without a network device; see testdata/machine/build.
// It has a second disk at /mnt/usb. The test reaches it by SSH over a virtual serial port.
type vm struct {
	t         *testing.T
	disk, usb string
	// kernelArgs and qemuArgs apply from the next boot on.
	kernelArgs string
	qemuArgs   []string

	qemu *exec.Cmd
	ssh  *ssh.Client
}

// newVM returns a machine that is switched off.
func newVM(t *testing.T) *vm {
	dir := t.TempDir()
	v := &vm{t: t, disk: filepath.Join(dir, "disk.qcow2"), usb: filepath.Join(dir, "usb.img")}
	base := filepath.Join(*platformsCache, "root.img")
	Output(t, exec.Command("qemu-img", "create", "-f", "qcow2", "-b", base, "-F", "raw", v.disk))
	Output(t, exec.Command("mkfs.ext4", "-q", v.usb, "1G"))
	t.Cleanup(func() {
		if t.Failed() && v.qemu != nil {
			log, _ := v.try("journalctl -b -u driftlandsd -u docker -n 60; docker logs -n 40 driftlands; tail -n 40 /run/log")
			t.Log(log)
		}
		v.cutPower()
	})
	return v
}

func (v *vm) boot() *vm {
	v.t.Helper()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	Check(v.t, err)
	near, far := os.NewFile(uintptr(pair[0]), "near"), os.NewFile(uintptr(pair[1]), "far")
	serial, err := net.FileConn(near)
	Check(v.t, err)
	qemu := exec.Command("qemu-system-x86_64", append([]string{
		"-accel", "tcg", "-m", "3G", "-nodefaults", "-nic", "none", "-display", "none", "-serial", "stdio", "-no-reboot",
		"-kernel", filepath.Join(*platformsCache, "vmlinuz"),
		"-append", "root=/dev/nvme0n1 rootwait rw console=ttyS0 quiet panic=1 apparmor=0 mitigations=off " + v.kernelArgs,
		"-drive", "if=none,id=root,file=" + v.disk, "-device", "nvme,serial=root,drive=root",
		"-drive", "if=virtio,format=raw,file=" + v.usb,
		"-device", "virtio-rng-pci", "-device", "virtio-serial-pci",
		"-chardev", "socket,id=ssh,fd=3", "-device", "virtserialport,chardev=ssh",
	}, v.qemuArgs...)...)
	var console bytes.Buffer
	qemu.Stdout, qemu.Stderr = &console, &console
	qemu.ExtraFiles = []*os.File{far}
	qemu.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	Check(v.t, qemu.Start())
	_, _ = near.Close(), far.Close()
	v.qemu = qemu

	_ = serial.SetDeadline(time.Now().Add(vmPatience))
	settings := &ssh.ClientConfig{User: "root", HostKeyCallback: ssh.InsecureIgnoreHostKey()}
	conn, channels, requests, err := ssh.NewClientConn(serial, "machine", settings)
	if err != nil {
		v.cutPower()
		v.t.Fatalf("the machine did not boot: %v\n%s", err, &console)
	}
	_ = serial.SetDeadline(time.Time{})
	v.ssh = ssh.NewClient(conn, channels, requests)
	go keepAlive(conn)
	return v
}

// keepAlive sends a packet every second until the connection ends.
// On rare occasions SSH over the virtual serial port stalls until the next packet arrives.
func keepAlive(conn ssh.Conn) {
	for range time.Tick(time.Second) {
		if _, _, err := conn.SendRequest("keepalive@openssh.com", false, nil); err != nil {
			return
		}
	}
}

// cutPower kills the machine, so that whatever its kernel has not written to the disks is lost.
func (v *vm) cutPower() {
	if v.qemu != nil {
		_ = v.qemu.Process.Kill()
		_ = v.qemu.Wait()
		v.qemu = nil
	}
}

func (v *vm) reboot() {
	v.t.Helper()
	_, _ = v.try("systemctl reboot")
	timeout := time.AfterFunc(vmPatience, func() { _ = v.qemu.Process.Kill() })
	Check(v.t, v.qemu.Wait())
	timeout.Stop()
	v.boot()
}

// try runs shell commands as root, up to the first that fails, and returns all that they print.
func (v *vm) try(commands string, prepare ...func(*ssh.Session)) (string, error) {
	session, err := v.ssh.NewSession()
	if err != nil {
		return "", err
	}
	defer session.Close()
	defer time.AfterFunc(vmPatience, func() { _ = session.Close() }).Stop()
	for _, step := range prepare {
		step(session)
	}
	out, err := session.CombinedOutput("set -e\n" + commands)
	return string(out), err
}

func (v *vm) run(commands string, prepare ...func(*ssh.Session)) string {
	v.t.Helper()
	began := time.Now()
	out, err := v.try(commands, prepare...)
	if err != nil {
		v.t.Fatalf("%s\n%v\n%s", commands, err, out)
	}
	if took := time.Since(began); took > 10*time.Second {
		v.t.Logf("%.0f s: %.100q", took.Seconds(), commands)
	}
	return out
}

// answeringYes runs the commands on a terminal. It types its answer every second, because apt ignores one that is early.
func answeringYes(session *ssh.Session) {
	_ = session.RequestPty("dumb", 50, 200, nil)
	keyboard, err := session.StdinPipe()
	go func() {
		for err == nil {
			time.Sleep(time.Second)
			_, err = io.WriteString(keyboard, "y\n")
		}
	}()
}

// await repeats shell commands until they succeed.
func (v *vm) await(commands string) (out string) {
	v.t.Helper()
	var err error
	for began := time.Now(); time.Since(began) < vmPatience/2; time.Sleep(300 * time.Millisecond) {
		if out, err = v.try(commands); err == nil {
			return out
		}
	}
	v.t.Fatalf("this never succeeded: %s\n%v\n%s", commands, err, out)
	return ""
}

func (v *vm) write(path, contents string) {
	v.t.Helper()
	v.run("cat >"+path, func(session *ssh.Session) { session.Stdin = strings.NewReader(contents) })
}

// upload copies a file into the machine, and makes it executable.
func (v *vm) upload(file, path string) {
	v.t.Helper()
	v.write(path, ReadFile(v.t, file))
	v.run("chmod +x " + path)
}

// forward returns an address on this machine's loopback that leads to a port of the virtual machine.
func (v *vm) forward(port int) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Check(v.t, err)
	v.t.Cleanup(func() { _ = listener.Close() })
	tunnel := v.ssh
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer near.Close()
				if far, err := tunnel.Dial("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
					go func() {
						_, _ = io.Copy(far, near)
						_ = far.Close()
					}()
					_, _ = io.Copy(near, far)
				}
			}()
		}
	}()
	return listener.Addr().String()
}

var invitePattern = regexp.MustCompile(`#invite=(\w+)`)

// game returns the server on a port, for players to join. Any text with its link gives them the invite.
func (v *vm) game(port int, link string) *Daemon {
	d := &Daemon{T: v.t, Address: v.forward(port)}
	if match := invitePattern.FindStringSubmatch(link); match != nil {
		d.Invite = match[1]
	}
	return d
}
