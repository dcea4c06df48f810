package internet

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

// ServerHeader is in the answer of /healthz. Its value is random, and tells this server from any other.
const ServerHeader = "Driftlands-Server"

const selfCheckTimeout = 8 * time.Second

// CheckURL reaches the server with this id through a URL that ends in a slash, as a friend's browser would.
func CheckURL(ctx context.Context, url, id string) error {
	ctx, cancel := context.WithTimeout(ctx, selfCheckTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url+"healthz", nil)
	if err != nil {
		return err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return fmt.Errorf("nothing answers at %s (%w). Check the address, and that the proxy or tunnel is running", url, errors.Unwrap(err))
	}
	_ = response.Body.Close()
	if response.Header.Get(ServerHeader) != id {
		return fmt.Errorf("%s answers with HTTP %d, and does not lead to this server. Make it forward to the game's port", url, response.StatusCode)
	}
	connection, response, err := websocket.DefaultDialer.DialContext(ctx, "ws"+strings.TrimPrefix(url, "http")+"ws", nil)
	if response != nil {
		_ = response.Body.Close()
	}
	if err != nil {
		return fmt.Errorf("%s leads to this server, but the game's connection does not get through. "+
			"Make the proxy or tunnel pass WebSockets, and X-Forwarded-Proto", url)
	}
	return connection.Close()
}
