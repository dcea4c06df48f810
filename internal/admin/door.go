package admin

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json"

	"driftlands/internal/jsonfile"
)

var (
	// ErrNotRunning means that nothing was asked, because no server was there.
	ErrNotRunning = errors.New("the server is not running")
	// ErrStandby is the answer of a process that waits for its world.
	ErrStandby = fmt.Errorf("%w: the process at that address is a standby, which waits for the world", ErrNotRunning)
	// ErrOtherWorld is the answer of a server that was asked for a world that it does not host.
	ErrOtherWorld error = InvalidRequestError{errors.New("the server at that address hosts another world")}
	// ErrNoAnswer leaves open whether the server did what it was asked.
	ErrNoAnswer = errors.New("the server has not answered, and may or may not have done this")
)

// A Endpoint is the way to one run's API.
type Endpoint struct {
	Address string `json:"address"`
	Token   string `json:"token"`
	Run     string `json:"run"` // "" for whichever is there
	// World is, to a server, its world's id and name. To a command it is the one that it asks for, if any.
	World []string `json:"-"`
}

// NewEndpoint makes up a token if it is given none.
func NewEndpoint(listening *net.TCPAddr, token string, world ...string) Endpoint {
	address := *listening
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return Endpoint{address.String(), cmp.Or(token, rand.Text()), rand.Text()[:16], world}
}

// ParseEndpoint takes what a server has posted.
func ParseEndpoint(text []byte) (d Endpoint, err error) {
	if json.Unmarshal(text, &d) != nil || d.Run == "" {
		return d, ErrNotRunning
	}
	return d, nil
}

// Check holds a question to the rules that the API has for it.
func (c Command[Q, A]) Check(question Q) error {
	text, err := json.Marshal(question)
	if err == nil {
		err = jsonfile.Decode(text, new(Q))
	}
	if len(text) > maxRequestBytes {
		err = errors.New("that is too long")
	}
	if err != nil {
		return InvalidRequestError{err}
	}
	return nil
}

// Send asks a server a question that has been checked.
func (c Command[Q, A]) Send(ctx context.Context, door Endpoint, question Q) (result A, err error) {
	request, err := http.NewRequestWithContext(ctx, c.Method, "http://"+door.Address+c.Path, bytes.NewReader(jsonfile.Encode(question)))
	if err != nil {
		return result, err
	}
	request.Header.Set("Authorization", "Bearer "+door.Token)
	request.Header.Set(runHeader, door.Run)
	for _, choice := range door.World {
		request.Header.Set(worldHeader, url.QueryEscape(choice))
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request) // no proxy, and no redirect
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" {
		return result, ErrNotRunning
	} else if err != nil {
		return result, fmt.Errorf("%w (%s: %w)", ErrNoAnswer, door.Address, err)
	}
	defer response.Body.Close()
	if run := response.Header.Get(runHeader); run == "" || door.Run != "" && run != door.Run {
		return result, ErrNotRunning
	}
	if response.StatusCode == http.StatusOK {
		err = json.UnmarshalRead(response.Body, &result)
		return result, err
	}
	refusal := errorBody{"the server answers " + response.Status}
	_ = json.UnmarshalRead(response.Body, &refusal)
	if err = errors.New(refusal.Error); response.StatusCode == http.StatusBadRequest {
		err = InvalidRequestError{err}
	} else if response.StatusCode == http.StatusMisdirectedRequest {
		err = ErrOtherWorld
	} else if response.StatusCode == http.StatusServiceUnavailable {
		err = ErrStandby
	}
	return result, err
}
