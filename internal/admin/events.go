package admin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"driftlands/internal/report/health"
	"driftlands/internal/report/stream"
	"driftlands/internal/report/webhook"
	"driftlands/internal/store/access"
)

const (
	// keepAlivePeriod is well within the minute after which nginx gives up on a silent response.
	keepAlivePeriod = 15 * time.Second
	// streamWriteTimeout drops a reader whose connection takes nothing more.
	streamWriteTimeout = 10 * time.Second
)

// An Event is the data of a server-sent event. Every role gets the same.
// It lacks the webhook's detail, which may hold an address or a link.
type Event struct {
	Kind       webhook.Kind     `json:"event" show:"readonly"`
	T          int64            `json:"t" show:"readonly"`
	World      string           `json:"world" show:"readonly"`
	Message    string           `json:"message" show:"readonly"`
	Player     string           `json:"player,omitzero" show:"readonly"`
	Name       string           `json:"name,omitzero" show:"readonly"`
	Text       string           `json:"text,omitzero" show:"readonly"`
	Land       string           `json:"land,omitzero" show:"readonly"`
	TemplateID string           `json:"templateId,omitzero" show:"readonly"`
	Problems   []health.Finding `json:"problems,omitzero" show:"readonly"`
}

func publicEvent(e webhook.Event, list *access.List) Event {
	if e.Text != "" {
		e.Text = list.HideSecrets(e.Text)
	}
	public := Event{
		Kind:       e.Kind,
		T:          e.T,
		World:      e.World,
		Message:    e.Message(),
		Player:     e.Player,
		Name:       e.Name,
		Text:       e.Text,
		Land:       e.Land,
		TemplateID: e.TemplateID,
	}
	if e.Kind == webhook.HealthChanged {
		public.Problems = []health.Finding{} // an empty list says that all is well
		for _, check := range e.Failing {
			public.Problems = append(public.Problems, health.Named(check).PublicFinding())
		}
	}
	return shownTo(ReadOnly, public)
}

func serveEvents(w http.ResponseWriter, r *http.Request, s *Service, caller Caller) {
	if err := decodeRequest(w, r, &Empty{}); err != nil {
		WriteError(w, http.StatusBadRequest, err.Error())
		return
	}
	owner := caller.Name
	if caller.Role == Operator {
		owner = stream.Operator
	}
	events, err := s.Streams.Subscribe(owner)
	if errors.Is(err, stream.ErrClosed) {
		WriteError(w, http.StatusServiceUnavailable, err.Error())
		return
	} else if err != nil {
		WriteError(w, http.StatusTooManyRequests, err.Error())
		return
	}
	defer events.Close()
	// A removal from now on ends the stream. This catches one since the key was checked.
	if err := (&call{Service: s, caller: caller}).checkCoHost(); err != nil {
		WriteError(w, http.StatusUnauthorized, err.Error())
		return
	}
	writeEvents(r.Context(), w, events.Events(), s.Access)
}

// writeEvents returns when the stream ends or the reader has gone. It may outlast many runs, so it must refer to none.
func writeEvents(ctx context.Context, w http.ResponseWriter, events <-chan *webhook.Event, list *access.List) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx would hold events back until its buffer is full
	w.Header().Set("Connection", "close")     // so that no later request inherits the write deadline
	controller := http.NewResponseController(w)
	extendDeadline := func() { _ = controller.SetWriteDeadline(time.Now().Add(streamWriteTimeout)) }
	defer extendDeadline() // for the end of the response
	keepAlive := time.Tick(keepAlivePeriod)

	for text := ": connected\n\n"; ; {
		extendDeadline()
		if _, err := io.WriteString(w, text); err != nil || controller.Flush() != nil {
			return
		}
		select {
		case e, isOpen := <-events:
			if !isOpen {
				return
			}
			text = serverSentEvent(publicEvent(*e, list))
		case <-keepAlive:
			text = ": keep-alive\n\n"
		case <-ctx.Done():
			return
		}
	}
}

// serverSentEvent has the data on one line. JSON escapes line breaks, so no text can end that line.
func serverSentEvent(e Event) string {
	data, _ := json.Marshal(e, jsontext.EscapeForJS(true), jsontext.AllowInvalidUTF8(true)) // cannot fail for this type
	return fmt.Sprintf("event: %s\ndata: %s\n\n", e.Kind, data)
}
