package game

import (
	"errors"
	"maps"
	"slices"
	"strconv"

	"driftlands/internal/game/content"
)

// The saved rows. These types are the save format and the wire format, and are
// used for nothing else: changing one breaks the golden file.

// A knownRow is empty. Its key names a recipe or a kind of land that the world knows.
type knownRow struct{}

// A harvestRow is a harvest diff: the hits that one node has taken during a docking.
type harvestRow struct {
	Hits int64 `json:"hits" min:"1"`
}

// A structureRow is something that has been built at home.
type structureRow struct {
	StructureID savedID `json:"structureId"`
	X           int64   `json:"x"`
	Y           int64   `json:"y"`
	Rotation    int64   `json:"rotation" min:"0" max:"3"`
	W           int64   `json:"w,omitzero" min:"1"`
	H           int64   `json:"h,omitzero" min:"1"`
	BuiltBy     string  `json:"builtBy"`
}

// A gearRow is the state of one piece of gear, wherever it is held.
type gearRow struct {
	ItemID     savedID `json:"itemId"`
	Durability int64   `json:"durability" min:"0"`
	CraftedBy  string  `json:"craftedBy"`
}

// A stack is some items of one kind. A piece of gear is a stack of one, with a Tag.
type stack struct {
	ItemID savedID `json:"itemId"`
	Count  int64   `json:"count" min:"1"`
	Tag    serial  `json:"instanceTag,omitzero"`
}

// A carryRow is one player's bag, and the tags of the gear that they have equipped.
type carryRow struct {
	Stacks    stacks            `json:"stacks"`
	Equipment [2]optionalSerial `json:"equipment"`
}

func (r carryRow) Clone() carryRow { return carryRow{slices.Clone(r.Stacks), r.Equipment} }
func (r carryRow) Check() error    { return r.Stacks.check() }

// A storageRow is the contents of one container.
type storageRow struct {
	Stacks stacks `json:"stacks"`
}

func (r storageRow) Clone() storageRow { return storageRow{slices.Clone(r.Stacks)} }
func (r storageRow) Check() error      { return r.Stacks.check() }

func (s stacks) check() error {
	for i, held := range s {
		if held.Tag != "" && held.Count != 1 {
			return errors.New("stack " + strconv.Itoa(i) + " has an instanceTag, so its count must be 1")
		}
	}
	return nil
}

// A playerRow is a player's name, and their position at the last checkpoint.
type playerRow struct {
	Name    playerName      `json:"name"`
	X       int64           `json:"x"`
	Y       int64           `json:"y"`
	Docking optionalDocking `json:"docking"`
}

// The rows that are sent to clients and never saved.

// A sessionRow is a player's health and presence in this run.
type sessionRow struct {
	ActorID       int64           `json:"actorId"`
	Connected     bool            `json:"connected"`
	HP            int64           `json:"hp"`
	MaxHP         int64           `json:"maxHp"`
	State         string          `json:"state"`
	BleedOutDrain int64           `json:"bleedOutDrain"`
	OnLand        optionalDocking `json:"onLand"`
}

const alive, downed = "alive", "downed"

// An enemyRow is an enemy on a docked land.
type enemyRow struct {
	EnemyType content.ID `json:"enemyType"`
	HP        int64      `json:"hp"`
	MaxHP     int64      `json:"maxHp"`
	Docking   docking    `json:"docking"`
}

// A motionRow is x, y, vx, vy.
type motionRow [4]int64

// Encode avoids reflection, because motion rows change far more often than any others.
func (r motionRow) Encode() []byte {
	text := append(make([]byte, 0, 24), '[')
	for _, n := range r {
		text = append(strconv.AppendInt(text, n, 10), ',')
	}
	text[len(text)-1] = ']'
	return text
}

// A landRow is the land that is docked at one socket, with its map and its nodes.
type landRow struct {
	Docking    docking            `json:"docking"`
	TemplateID content.ID         `json:"templateId"`
	DepartsT   int64              `json:"departsT"`
	Nodes      map[string]nodeRow `json:"nodes"`
	content.Map
}

func (r landRow) Clone() landRow {
	r.Nodes, r.Tiles = maps.Clone(r.Nodes), slices.Clone(r.Tiles)
	return r
}

// A nodeRow is something on a land that can be harvested.
type nodeRow struct {
	NodeType content.ID `json:"nodeType"`
	X        int64      `json:"x"`
	Y        int64      `json:"y"`
}

// An upcomingRow is the land that docks next at one socket.
type upcomingRow struct {
	Docking    docking    `json:"docking"`
	TemplateID content.ID `json:"templateId"`
	ArrivesT   int64      `json:"arrivesT"`
}
