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
}

func (c Close) Error() string { return fmt.Sprintf("closed with %d %s", c.Code, c.Reason) }

// The reasons for which the server closes a connection.
var (
	Stopping        = Close{1001, "Stopping"}
	StoppingUnsaved = Close{1011, "Stopping"}
	CannotSave      = Close{1013, "CannotSave"}
	NotInvited      = Close{4001, "NotInvited"}
	ConfigVersion   = Close{4002, "ConfigVersion"}
	Banned          = Close{4003, "Banned"}
	Full            = Close{4004, "Full"}
	Replaced        = Close{4005, "Replaced"}
	TooSlow         = Close{4006, "TooSlow"}
	Flooding        = Close{4007, "Flooding"}
	Kicked          = Close{4008, "Kicked"}
	NameTaken       = Close{4009, "NameTaken"}
)

// Violation returns the Close for a client that broke the protocol. The problem must be fixed text, because a
// close frame cannot carry a reason of more than 123 bytes.
func Violation(problem string) Close { return Close{4000, "Protocol: " + problem} }
