package admin

import (
	"crypto/subtle"
	"errors"
	"io"
	"net/http"
	"net/http/pprof"
	"net/url"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"driftlands/internal/base/jsonfile"
)

const (
	maxRequestBytes = 16 << 10
	// runHeader ties a request and its response to one run, so that a stale
	// endpoint never leads to another program that has the port now.
	runHeader = "Driftlands-Run"
	// worldHeader names the world that a request is meant for.
	worldHeader = "Driftlands-World"
)

// An errorBody is the JSON answer to a request that has failed.
type errorBody struct {
	Error string `json:"error"`
	// ReadOnly tells the 403 for a read-only key from the 403 for an unsafe connection.
	ReadOnly bool `json:"readOnly,omitzero"`
}

// Handler serves the API of one run. Only /metrics needs no token.
// worldNames are the ways in which a request may name the world.
func Handler(s *Service, endpoint Endpoint, worldNames []string, metrics http.Handler) http.Handler {
	mux := http.NewServeMux()
	for _, spec := range Routes {
		if Operator.Includes(spec.Role) {
			mux.HandleFunc(spec.Route, func(w http.ResponseWriter, r *http.Request) { spec.handler(w, r, s, TheOperator) })
		}
	}
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(runHeader, endpoint.Run)
		w.Header().Set("Cache-Control", "no-store")
		run := r.Header.Get(runHeader)
		world, _ := url.QueryUnescape(r.Header.Get(worldHeader))
		switch {
		case r.URL.Path == "/metrics":
			metrics.ServeHTTP(w, r)
		case subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+endpoint.Token)) == 0:
			w.Header().Set("WWW-Authenticate", "Bearer")
			WriteError(w, http.StatusUnauthorized,
				"this needs the server's --admin-token, or else the token in admin.json, in the world's folder")
		case run != "" && run != endpoint.Run:
			WriteError(w, http.StatusGone, "that run has ended")
		case world != "" && !slices.Contains(worldNames, world):
			WriteError(w, http.StatusMisdirectedRequest, ErrOtherWorld.Error())
		default:
			mux.ServeHTTP(w, r)
		}
	})
}

// StandbyHandler serves a process that has no world yet: metrics, and 503 for everything else.
func StandbyHandler(metrics http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/metrics", metrics)
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set(runHeader, "standby")
		WriteError(w, http.StatusServiceUnavailable, ErrStandby.Error())
	})
	return mux
}

func (c Command[Request, Result]) serve(w http.ResponseWriter, r *http.Request, s *Service, caller Caller) {
	var request Request
	if err := decodeRequest(w, r, &request); err != nil {
		WriteError(w, http.StatusBadRequest, err.Error())
		return
	}
	result, err := c.Run(r.Context(), s, caller, request)
	writeOutcome(w, s, caller, result, err)
}

func writeOutcome(w http.ResponseWriter, s *Service, caller Caller, result any, err error) {
	if _, isInvalid := errors.AsType[InvalidRequestError](err); isInvalid {
		WriteError(w, http.StatusBadRequest, err.Error())
	} else if err != nil {
		WriteError(w, http.StatusConflict, s.errorText(caller, err))
	} else {
		writeJSON(w, http.StatusOK, result)
	}
}

// decodeRequest reads a JSON body. A browser cannot send one with GET, so such a request may use the query instead.
func decodeRequest[Request any](w http.ResponseWriter, r *http.Request, request *Request) error {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	_, takesNothing := any(request).(*Empty)
	switch {
	case err != nil:
		return err
	case len(body) > 0:
		return jsonfile.Decode(body, request)
	case r.Method != http.MethodGet || r.URL.RawQuery == "" || takesNothing:
		return jsonfile.Decode([]byte("{}"), request)
	}
	values := map[string]string{}
	for key := range r.URL.Query() {
		values[key] = r.URL.Query().Get(key)
	}
	if body, err = json.Marshal(values); err != nil {
		return err
	}
	return jsonfile.Overlay(body, request)
}

// WriteError answers a request that has failed.
func WriteError(w http.ResponseWriter, status int, text string) {
	writeJSON(w, status, errorBody{Error: text})
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, value, jsontext.AllowInvalidUTF8(true)) // a path need not be UTF-8
}
