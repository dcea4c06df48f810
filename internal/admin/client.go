package admin

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/config"
	"driftlands/internal/store"
	"driftlands/internal/worlds"
)

var (
	// ErrNotRunning means that no server was there to take the request.
	ErrNotRunning = errors.New("the server is not running")
	// ErrStandby is the response of a process that waits for its world.
	ErrStandby = fmt.Errorf("%w: the process at that address is a standby, which waits for the world", ErrNotRunning)
	// ErrOtherWorld is the response of a server that does not host the world that was asked for.
	ErrOtherWorld error = InvalidRequestError{errors.New("the server at that address hosts another world")}
	// ErrNoAnswer leaves open whether the server has carried out the request.
	ErrNoAnswer = errors.New("the server has not answered, and may or may not have done this")
)

// A Client finds a world's server, either by the settings or by the endpoint that the server has published.
type Client struct {
	// Settings give the world, the store, and perhaps a fixed adminListen with an adminToken.
	Settings config.Host
	// OnlySettings rules out the published endpoint.
	OnlySettings bool
	// FindStore is called only if the published endpoint is needed.
	FindStore func() (store.Store, error)
}

// withEndpoint calls send with each endpoint that the server may have, until one is right.
//
// For a folder the published endpoint comes first, because the server's flags may have overridden the
// settings. For a database the settings come first, because the database may be what is broken.
func (c Client) withEndpoint(send func(Endpoint) error) error {
	address, isFixed := DialAddress(string(c.Settings.AdminListen))
	configured := Endpoint{Address: address, Token: string(c.Settings.AdminToken)}
	isConfigured := isFixed && configured.Token != ""
	isDatabase := c.Settings.Store != ""
	if c.OnlySettings && !isConfigured {
		return invalidRequest("--admin-listen: needs a port, and --admin-token")
	} else if c.OnlySettings {
		return send(configured)
	}

	notRunning := ErrNotRunning
	if isConfigured && isDatabase {
		err := send(configured)
		if errors.Is(err, ErrNotRunning) {
			notRunning = err
		} else if !errors.Is(err, ErrOtherWorld) {
			return err
		}
	}

	s, err := c.FindStore()
	noSuchWorld := errors.Is(err, worlds.ErrNoUniqueWorld)
	switch {
	case noSuchWorld && isConfigured && !isDatabase:
		return send(configured)
	case err != nil && !noSuchWorld && isDatabase:
		return fmt.Errorf(
			"%w\nTo reach a server without the database, give that server's --admin-listen and --admin-token", err)
	case err != nil:
		return err
	}
	text, leaseExpired, err := s.Endpoint()
	if err != nil {
		return err
	}
	var published Endpoint
	if json.Unmarshal(text, &published) != nil || published.Run == "" {
		return notRunning
	}
	err = send(published)
	if errors.Is(err, ErrNotRunning) && isDatabase && !leaseExpired {
		return fmt.Errorf("a server has this world, or had it moments ago, but none answers at %s; "+
			"give its --admin-listen and --admin-token", published.Address)
	}
	return err
}

// Send runs the command on the world's server. It checks the request first, even if no server is running.
func (c Command[Request, Result]) Send(ctx context.Context, client Client, request Request) (result Result, err error) {
	body, err := json.Marshal(request)
	if err == nil {
		err = jsonfile.Decode(body, new(Request))
	}
	if len(body) > maxRequestBytes {
		err = errors.New("the request is too long")
	}
	if err != nil {
		return result, InvalidRequestError{err}
	}
	err = client.withEndpoint(func(e Endpoint) error {
		return e.call(ctx, c.Route, client.Settings.World, body, &result)
	})
	return result, err
}

func (e Endpoint) call(ctx context.Context, route, world string, body []byte, result any) error {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(ctx, method, "http://"+e.Address+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+e.Token)
	if e.Run != "" {
		request.Header.Set(runHeader, e.Run)
	} else {
		request.Header.Set(worldHeader, url.QueryEscape(world))
	}
	// A bare transport uses no proxy and follows no redirect.
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" {
		return ErrNotRunning
	} else if err != nil {
		return fmt.Errorf("%w (%s: %w)", ErrNoAnswer, e.Address, err)
	}
	defer response.Body.Close()
	if run := response.Header.Get(runHeader); run == "" || e.Run != "" && run != e.Run {
		return ErrNotRunning
	}
	if response.StatusCode == http.StatusOK {
		return json.UnmarshalRead(response.Body, result)
	}
	return errorOf(response)
}

func errorOf(response *http.Response) error {
	body := errorBody{Error: "the server answers " + response.Status}
	_ = json.UnmarshalRead(response.Body, &body)
	switch response.StatusCode {
	case http.StatusBadRequest:
		return InvalidRequestError{errors.New(body.Error)}
	case http.StatusMisdirectedRequest:
		return ErrOtherWorld
	case http.StatusServiceUnavailable:
		return ErrStandby
	}
	return errors.New(body.Error)
}
