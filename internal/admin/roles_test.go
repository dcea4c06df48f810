package admin

import (
	"context"
	"net/http/httptest"
	"strings"
	"testing"
)

// A Sample has one field for co-hosts, and others that nobody has marked for them.
type Sample struct {
	Public   string `json:"public" show:"cohost"`
	New      string `json:"new,omitzero"`
	Misspelt string `json:"misspelt,omitzero" show:"co-host"`
}

func TestAFieldThatIsNotMarkedForCoHostsDoesNotReachThem(t *testing.T) {
	type answer struct {
		Sample
		Nested   Sample            `json:"nested" show:"cohost"`
		Pointer  *Sample           `json:"pointer" show:"cohost"`
		List     []Sample          `json:"list" show:"cohost"`
		Array    [1]Sample         `json:"array" show:"cohost"`
		Map      map[string]Sample `json:"map" show:"cohost"`
		Anything any               `json:"anything" show:"cohost"`
		Unmarked Sample            `json:"unmarked"`
	}
	s := Sample{"shown", "secret", "secret"}
	whole := answer{s, s, &s, []Sample{s}, [1]Sample{s}, map[string]Sample{"key": s}, s, s}
	command := Command[Empty, answer]{
		Spec{Route: "GET /sample", Role: CoHost},
		func(*call, context.Context, Empty) (answer, error) { return whole, nil },
	}
	// The operator comes last, to show that nothing was erased from the handler's own value.
	for _, c := range []struct {
		role           Role
		shown, secrets int
	}{{"stranger", 0, 0}, {CoHost, 6, 0}, {Operator, 8, 16}} {
		response := httptest.NewRecorder()
		command.serve(response, httptest.NewRequest("GET", "/sample", nil), &Service{}, Caller{Role: c.role})
		text := response.Body.String()
		if strings.Count(text, "shown") != c.shown || strings.Count(text, "secret") != c.secrets {
			t.Errorf("the %s gets %s", c.role, text)
		}
	}
}

func TestARouteThatNamesNoRoleIsTheOperatorsAlone(t *testing.T) {
	if unnamed := (Spec{}).Role; CoHost.Includes(unnamed) || !Operator.Includes(unnamed) {
		t.Fail()
	}
}
