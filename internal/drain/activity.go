package drain

import "github.com/go-json-experiment/json/jsontext"

// An Action is the kind of an entry in the activity log.
type Action string

// What a player does.
const (
	Joined     Action = "joined"
	Renamed    Action = "renamed"
	Placed     Action = "placed"
	Demolished Action = "demolished"
	Stored     Action = "stored"
	Took       Action = "took"
	Discarded  Action = "discarded"
	Crafted    Action = "crafted"
	Repaired   Action = "repaired"
	Used       Action = "used"
	Said       Action = "said"
	Scripted   Action = "scripted"
)

// What an operator does to the world. All but the first two are the steps of an undo.
const (
	Gave        Action = "gave"
	Undid       Action = "undid"
	Removed     Action = "removed"
	Rebuilt     Action = "rebuilt"
	Reclaimed   Action = "reclaimed"
	Returned    Action = "returned"
	Refunded    Action = "refunded"
	RefundTaken Action = "refundTaken"
	HandedOver  Action = "handedOver"
	Dismantled  Action = "dismantled"
	Withdrawn   Action = "withdrawn"
)

// Thinned stands in the place of entries that a full log has left out.
const Thinned Action = "thinned"

// An Entry is one line of the activity log. A field that does not apply to its Action is left out.
type Entry struct {
	T      int64  `json:"t" show:"cohost"`
	Action Action `json:"action" show:"cohost"`
	// Player is who acted or, if By is set, whom the action concerns. Name is their name at the time.
	Player string `json:"player,omitzero" show:"cohost"`
	Name   string `json:"name,omitzero" show:"cohost"`
	// By is "operator", the name of a co-host, or "pack" and a prefix.
	By string `json:"by,omitzero" show:"cohost"`

	// Branch and Position tie the entry to a save. They are unset for an action that no restore takes back, such as a ban.
	Branch   string `json:"branch,omitzero" show:"cohost"`
	Position int64  `json:"position,omitzero" show:"cohost"`

	*Tile
	// InstanceID is the structure, or the container. The next fields describe it.
	InstanceID    string `json:"instanceId,omitzero" show:"cohost"`
	StructureID   string `json:"structureId,omitzero" show:"cohost"`
	StructureName string `json:"structureName,omitzero" show:"cohost"`
	Rotation      int64  `json:"rotation,omitzero" show:"cohost"`
	W             int64  `json:"w,omitzero" show:"cohost"`
	H             int64  `json:"h,omitzero" show:"cohost"`
	BuiltBy       string `json:"builtBy,omitzero" show:"cohost"`

	ItemID   string `json:"itemId,omitzero" show:"cohost"`
	ItemName string `json:"itemName,omitzero" show:"cohost"`
	Count    int64  `json:"count,omitzero" show:"cohost"`
	Tag      string `json:"instanceTag,omitzero" show:"cohost"`
	// SumFrom is set if a full log has added up, in this entry, the like ones from that position on.
	SumFrom int64 `json:"sumFrom,omitzero" show:"cohost"`
	// Left is how many of the item the container held afterwards.
	Left int64 `json:"left,omitzero" show:"cohost"`
	// Gear is the state of discarded gear.
	Gear *Gear `json:"gear,omitzero" show:"cohost"`
	// Cost is what the player paid or, for a demolition, got back.
	Cost map[string]int64 `json:"cost,omitzero" show:"cohost"`
	// State is what scripts had saved about a demolished structure.
	State PackRows `json:"state,omitzero"`
	// Moves are what a handler of Pack has done to items, Count times over.
	Pack  string `json:"pack,omitzero" show:"cohost"`
	Moves []Move `json:"moves,omitzero" show:"cohost"`
	// ChangedStructure says that the handler has also removed the structure, or changed its kind.
	ChangedStructure bool `json:"changedStructure,omitzero" show:"cohost"`

	FormerName string `json:"formerName,omitzero" show:"cohost"`
	// FormerInstanceID is the structure that was rebuilt or refunded, or the container that returned goods came from.
	FormerInstanceID string `json:"formerInstanceId,omitzero" show:"cohost"`
	// StoredLater is only in the logs of 0.2.0. It marks reclaimed items that were stored after the time that was undone.
	StoredLater bool `json:"storedLater,omitzero" show:"cohost"`

	Undo     *UndoRecord `json:"undo,omitzero"`
	Thinning *Thinning   `json:"thinning,omitzero"`

	// SnapshotID and SnapshotT are the snapshot of a restore. UndoSnapshotID is the world before that restore.
	SnapshotID     int64 `json:"snapshotId,omitzero" show:"cohost"`
	SnapshotT      int64 `json:"snapshotT,omitzero" show:"cohost"`
	UndoSnapshotID int64 `json:"undoSnapshotId,omitzero" show:"cohost"`
	// Detail is a line of chat, or says in words what an operator did.
	Detail string `json:"detail,omitzero" show:"cohost"`
}

// PackRows are rows of the packs' saved state, by prefix and key.
type PackRows map[string]map[string]jsontext.Value

// A Move is a change to a player's bag, or else to a container. Count is negative for items that were taken.
type Move struct {
	Player     string `json:"player,omitzero" show:"cohost"`
	InstanceID string `json:"instanceId,omitzero" show:"cohost"`
	BuiltBy    string `json:"builtBy,omitzero" show:"cohost"`
	ItemID     string `json:"itemId" show:"cohost"`
	ItemName   string `json:"itemName" show:"cohost"`
	Count      int64  `json:"count" show:"cohost"`
	Tag        string `json:"instanceTag,omitzero" show:"cohost"`
}

// An UndoRecord says what an undo has reversed.
type UndoRecord struct {
	// Whatever the player placed, demolished, stored, took or had a script do from the position From to the position To is reversed.
	From int64 `json:"from"`
	To   int64 `json:"to"`
	// Standing has the exceptions, and each other entry that the undo has touched: how much of it is not reversed.
	// A key is a position. For a repair, a colon and the item that it used up follow.
	Standing map[string]int64 `json:"standing,omitzero"`
	// Loot has, by the same keys, the items of others that the undo has followed to an entry, and could not get back.
	Loot map[string]map[string]int64 `json:"loot,omitzero"`
}

// A Thinning says that the entries which are missing from the position From up to this entry were left out on purpose.
type Thinning struct {
	From int64 `json:"from"`
	// Lost has, by player, the last position whose entry an undo of that player would need.
	Lost map[string]int64 `json:"lost,omitzero"`
}

// A Tile is where something happened. For a structure it is the top-left tile.
type Tile struct {
	X int64 `json:"x" show:"cohost"`
	Y int64 `json:"y" show:"cohost"`
}

// Gear is the state of a piece of gear.
type Gear struct {
	Durability int64  `json:"durability" show:"cohost"`
	CraftedBy  string `json:"craftedBy" show:"cohost"`
}

// A Branch is the entries of one run. It continues its parent after the position From, and ends at the position To.
// After a restore, two branches continue the same parent, and the save says which of them counts.
type Branch struct {
	Parent string `json:"parent"`
	From   int64  `json:"from" min:"0"`
	To     int64  `json:"to" min:"1"`
}
