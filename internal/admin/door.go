package admin

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"

	"github.com/go-json-experiment/json"

	"driftlands/internal/disk"
	"driftlands/internal/jsonfile"
	"driftlands/internal/persist"
)

// DoorName is the file in a world's folder that leads to its running server.
const DoorName = "admin.json"

var (
	// ErrNotRunning means that nothing was asked, because no server was there.
	ErrNotRunning = errors.New("the server is not running")
	// ErrNoAnswer leaves open whether the server did what it was asked.
	ErrNoAnswer = errors.New("the server has not answered, and may or may not have done this")
)

// A Door is the way to one run's API.
type Door struct {
	Address string `json:"address"`
	Token   string `json:"token"`
	Run     string `json:"run"`
}

// NewDoor makes up a token if it is given none.
func NewDoor(listening *net.TCPAddr, token string) Door {
	address := *listening
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return Door{address.String(), cmp.Or(token, rand.Text()), rand.Text()[:16]}
}

// Write leaves the door for commands to find. The caller has the world's lock.
func (d Door) Write(folder persist.Folder) error {
	return disk.Explain(disk.Replace(folder.FS, folder.Path(DoorName), jsonfile.EncodeIndented(d), 0o600))
}

func readDoor(folder persist.Folder) (d Door, err error) {
	text, err := folder.FS.ReadFile(folder.Path(DoorName), maxRequestBytes)
	if errors.Is(err, fs.ErrPermission) {
		return d, fmt.Errorf("%w; run this as the server's user, or with sudo", err)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return d, err
	}
	if json.Unmarshal(text, &d) != nil || d.Run == "" {
		return d, ErrNotRunning
	}
	if lock, err := folder.FS.Lock(folder.Path("lock")); err == nil { // so a crash left the file
		return d, cmp.Or(lock.Close(), ErrNotRunning)
	}
	return d, nil
}

// Check holds a question to the rules that the API has for it.
func (c Call[Q, A]) Check(question Q) error {
	text, err := json.Marshal(question)
	if err == nil {
		err = jsonfile.Decode(text, new(Q))
	}
	if len(text) > maxRequestBytes {
		err = errors.New("that is too long")
	}
	if err != nil {
		return Mistake{err}
	}
	return nil
}

// Send asks the server of the world in folder a question that has been checked.
func (c Call[Q, A]) Send(ctx context.Context, folder persist.Folder, question Q) (result A, err error) {
	door, err := readDoor(folder)
	if err != nil {
		return result, err
	}
	request, err := http.NewRequestWithContext(ctx, c.Method, "http://"+door.Address+c.Path, bytes.NewReader(jsonfile.Encode(question)))
	if err != nil {
		return result, err
	}
	request.Header.Set("Authorization", "Bearer "+door.Token)
	request.Header.Set(runHeader, door.Run)
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request) // no proxy, and no redirect
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" {
		return result, ErrNotRunning
	} else if err != nil {
		return result, fmt.Errorf("%w (%s: %w)", ErrNoAnswer, door.Address, err)
	}
	defer response.Body.Close()
	if response.Header.Get(runHeader) != door.Run {
		return result, ErrNotRunning
	}
	if response.StatusCode == http.StatusOK {
		err = json.UnmarshalRead(response.Body, &result)
		return result, err
	}
	refusal := problem{"the server answers " + response.Status}
	_ = json.UnmarshalRead(response.Body, &refusal)
	if err = errors.New(refusal.Error); response.StatusCode == http.StatusBadRequest {
		err = Mistake{err}
	}
	return result, err
}
