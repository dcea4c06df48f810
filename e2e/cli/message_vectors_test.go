package cli

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"driftlands/internal/client"
	"driftlands/internal/protocol"

	. "driftlands/e2e/harness"
)

const messageVectorsPath = "../docs/message-vectors.json"

// A vectorSequence is every message that one player got, in steps.
type vectorSequence struct {
	Name  string
	Steps []vectorStep
}

// A vectorStep is some messages, and the drain and the tables that a client must have after them.
type vectorStep struct {
	Name     string
	Messages []json.RawMessage
	Drain    int64
	Tables   protocol.Tables
}

func TestTheGoClientPassesTheMessageVectors(t *testing.T) {
	t.Parallel()
	checkVectors(t, []byte(ReadFile(t, messageVectorsPath)))
	checkVectors(t, []byte(ReadFile(t, "../docs/compact-vectors.json")))
}

func TestTheSDKPassesTheMessageVectors(t *testing.T) {
	t.Parallel()
	runNodeTests(t, nil, "vectors.test.js")
}

func checkVectors(t *testing.T, text []byte) {
	var vectors struct{ Sequences []vectorSequence }
	Check(t, json.Unmarshal(text, &vectors))
	if len(vectors.Sequences) == 0 {
		t.Fatal("there are no sequences")
	}
	for _, sequence := range vectors.Sequences {
		var mirror *client.Mirror
		for _, step := range sequence.Steps {
			for _, message := range step.Messages {
				var envelope struct{ Type string }
				var err error
				if message[0] == '"' {
					message, err = hex.DecodeString(strings.NewReplacer(`"`, "", " ", "").Replace(string(message)))
				} else {
					err = json.Unmarshal(message, &envelope)
				}
				Check(t, err)
				if envelope.Type == "welcome" {
					mirror, err = client.NewMirror(message)
				} else {
					_, err = mirror.Apply(message)
				}
				Check(t, err)
			}
			diff := cmp.Diff(knownParts(t, step.Tables), knownParts(t, mirror.Tables()))
			if diff != "" || mirror.Drain != step.Drain {
				t.Errorf("%s, %s: drain %d, want %d (-want +got):\n%s", sequence.Name, step.Name, mirror.Drain, step.Drain, diff)
			}
		}
	}
}

// knownParts decodes tables without the made-up tables and fields, which a client may keep or drop.
func knownParts(t *testing.T, tables protocol.Tables) (decoded map[string]map[string]any) {
	text, err := json.Marshal(tables)
	Check(t, err)
	Check(t, json.Unmarshal(text, &decoded))
	maps.DeleteFunc(decoded, func(name string, _ map[string]any) bool { return strings.HasPrefix(name, "future") })
	for _, rows := range decoded {
		for _, row := range rows {
			if fields, ok := row.(map[string]any); ok {
				delete(fields, "futureField")
			}
		}
	}
	return decoded
}

// formatVectors writes one message, or one table, to a line.
func formatVectors(t *testing.T, sequences ...vectorSequence) []byte {
	compact := func(value any) string {
		text, err := json.Marshal(value)
		Check(t, err)
		return string(text)
	}
	lines := func(indent string, items []string) string {
		return "\n" + indent + "  " + strings.Join(items, ",\n"+indent+"  ") + "\n" + indent
	}
	var sequenceTexts []string
	for _, sequence := range sequences {
		var steps []string
		for _, step := range sequence.Steps {
			var messages, tables []string
			for _, message := range step.Messages {
				messages = append(messages, compact(message))
			}
			for _, name := range slices.Sorted(maps.Keys(step.Tables)) {
				tables = append(tables, fmt.Sprintf("%q: %s", name, compact(step.Tables[name])))
			}
			steps = append(steps, fmt.Sprintf(`{"name": %q, "messages": [%s], "drain": %d, "tables": {%s}}`,
				step.Name, lines("    ", messages), step.Drain, lines("    ", tables)))
		}
		sequenceTexts = append(sequenceTexts, fmt.Sprintf(`{"name": %q, "steps": [%s]}`, sequence.Name, lines("  ", steps)))
	}
	return fmt.Appendf(nil, "{\"sequences\": [%s]}\n", lines("", sequenceTexts))
}
