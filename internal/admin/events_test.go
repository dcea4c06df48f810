package admin

import (
	"context"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"driftlands/internal/report/webhook"
)

func TestASilentStreamSendsKeepAliveComments(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 40*time.Second)
		defer cancel()
		response := httptest.NewRecorder()
		writeEvents(ctx, response, nil, nil)
		if got := response.Body.String(); got != ": connected\n\n: keep-alive\n\n: keep-alive\n\n" {
			t.Errorf("%q", got)
		}
	})
}

func TestAnEventOnTheStreamLacksTheDetail(t *testing.T) {
	got := serverSentEvent(publicEvent(webhook.Event{Kind: webhook.AddressChanged, Detail: "it is now https://secret/"}, nil))
	if strings.Contains(got, "secret") || !strings.Contains(got, "address has changed") {
		t.Error(got)
	}
}
