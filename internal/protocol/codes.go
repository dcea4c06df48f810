package protocol

import "fmt"

// A Refusal says which rule a command broke.
type Refusal string

// The refusals.
const (
	BadCommand    Refusal = "badCommand"
	RateLimited   Refusal = "rateLimited"
	Downed        Refusal = "downed"
	NotFound      Refusal = "notFound"
	NotLearned    Refusal = "notLearned"
	NotDocked     Refusal = "notDocked"
	OutOfReach    Refusal = "outOfReach"
	CoolingDown   Refusal = "coolingDown"
	NodeSpent     Refusal = "nodeSpent"
	BagFull       Refusal = "bagFull"
	ContainerFull Refusal = "containerFull"
	MissingItems  Refusal = "missingItems"
	NeedsStation  Refusal = "needsStation"
	NotUsable     Refusal = "notUsable"
	NotNeeded     Refusal = "notNeeded"
	NotBuildable  Refusal = "notBuildable"
	Occupied      Refusal = "occupied"
	NotEmpty      Refusal = "notEmpty"
	WorldFull     Refusal = "worldFull"
	Muted         Refusal = "muted"
	Denied        Refusal = "denied"
	ScriptFailed  Refusal = "scriptFailed"
)

// With returns the result of a refused command, with a message for people.
func (r Refusal) With(format string, args ...any) Result {
	return Result{Error: r, Message: fmt.Sprintf(format, args...)}
}

// An EventType says what happened.
type EventType string

// The events.
const (
	Joined         EventType = "joined"
	Left           EventType = "left"
	Said           EventType = "said"
	Told           EventType = "told"
	Deposited      EventType = "deposited"
	LandDocked     EventType = "landDocked"
	LandLeaving    EventType = "landLeaving"
	LandDeparted   EventType = "landDeparted"
	LandDiscovered EventType = "landDiscovered"
	Harvested      EventType = "harvested"
	Crafted        EventType = "crafted"
	GearWornOut    EventType = "gearWornOut"
	Placed         EventType = "placed"
	Demolished     EventType = "demolished"
	Hit            EventType = "hit"
	EnemyDefeated  EventType = "enemyDefeated"
	Looted         EventType = "looted"
	Hurt           EventType = "hurt"
	WentDown       EventType = "downed"
	Revived        EventType = "revived"
	Used           EventType = "used"
)

// A Close is the code and reason with which a connection ends.
type Close struct {
	Code   int
	Reason string
	// Message says more, for people. If it is set, a Closing is sent first.
	Message string
}

// With returns the Close with a message.
func (c Close) With(message string) Close {
	c.Message = message
	return c
}

// Is makes errors.Is ignore the message.
func (c Close) Is(target error) bool { return error(c.With("")) == target } //nolint:errorlint // this is Is

func (c Close) Error() string { return fmt.Sprintf("closed with %d %s", c.Code, c.Reason) }

// The reasons for which the server closes a connection.
var (
	Stopping        = Close{Code: 1001, Reason: "Stopping"}
	StoppingUnsaved = Close{Code: 1011, Reason: "Stopping"}
	CannotSave      = Close{Code: 1013, Reason: "CannotSave"}
	NotInvited      = Close{Code: 4001, Reason: "NotInvited"}
	ConfigVersion   = Close{Code: 4002, Reason: "ConfigVersion"}
	Banned          = Close{Code: 4003, Reason: "Banned"}
	Full            = Close{Code: 4004, Reason: "Full"}
	Replaced        = Close{Code: 4005, Reason: "Replaced"}
	TooSlow         = Close{Code: 4006, Reason: "TooSlow"}
	Flooding        = Close{Code: 4007, Reason: "Flooding"}
	Kicked          = Close{Code: 4008, Reason: "Kicked"}
	NameTaken       = Close{Code: 4009, Reason: "NameTaken"}
)

// Violation returns the Close for a client that broke the protocol. The problem must be fixed text, because a
// close frame cannot carry a reason of more than 123 bytes.
func Violation(problem string) Close { return Close{Code: 4000, Reason: "Protocol: " + problem} }
