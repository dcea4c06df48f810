// Package content loads and validates the game's data: maps, items, recipes, structures and enemies.
// The content is immutable once loaded, and clients get all of it in their welcome.
// The package knows nothing of any particular world.
package content

import (
	"errors"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"driftlands/internal/pack"
)

// Content is the content folder with the packs merged in and the patches applied.
type Content struct {
	Definitions
	Renamed map[ID]ID `json:"renamed"` // the old ids that packs declare, and the present id of each
	Packs   []ID      `json:"packs"`   // the prefixes of the packs in use
	// Interactive lists the structures for which a script handles the command interact.
	Interactive []ID `json:"interactive,omitzero"`

	// Loaded has the packs in the order in which their patches are applied, and their scripts run.
	Loaded []LoadedPack `json:"-"`
	// Art has the PNG of each look's Image.
	Art map[string][]byte `json:"-"`
	// Warnings are about what is valid, but probably not what its author meant.
	Warnings []string `json:"-"`
	// HostWarnings are those of the Warnings that are about the host's settings of packs.
	HostWarnings []string `json:"-"`
}

// Definitions are what a patch can change. There is a field for each file of the content folder.
type Definitions struct {
	Rules      Rules            `json:"rules"`
	Home       Home             `json:"home"`
	Items      map[ID]Item      `json:"items"`
	Nodes      map[ID]Node      `json:"nodes"`
	Recipes    map[ID]Recipe    `json:"recipes"`
	Structures map[ID]Structure `json:"structures"`
	Enemies    map[ID]Enemy     `json:"enemies"`
	Lands      map[ID]Land      `json:"lands"`
}

// An ID names an item, node, recipe, structure, enemy or land. Saves refer to it.
type ID string

var idPattern = regexp.MustCompile(`^[a-z][a-z0-9_.-]{0,63}$`)

// Check implements jsonfile.Checker.
func (id ID) Check() error {
	if !idPattern.MatchString(string(id)) {
		return errors.New("an id is up to 64 of a-z, 0-9, _, . and -, and starts with a letter")
	}
	return nil
}

// MysteryGear is the item that a player gets on unequipping gear whose metadata is missing.
const MysteryGear ID = "mystery_gear"

// Rules are the numbers that apply to the whole game. Distances are in units, 100 to a tile, and times in drains,
// 50 to a second.
type Rules struct {
	ConfigVersion   int64 `json:"configVersion" min:"1"`               // a world of another version does not load
	StartingLands   []ID  `json:"startingLands"`                       // lands that every world knows
	StartingRecipes []ID  `json:"startingRecipes"`                     // recipes that every world knows
	BagStacks       int64 `json:"bagStacks" min:"1" max:"100"`         // how many stacks a bag holds
	MaxHP           int64 `json:"maxHp" min:"1" max:"10000"`           // a player's full health
	WalkSpeed       int64 `json:"walkSpeed" min:"1" max:"99"`          // units in a drain
	NearReach       int64 `json:"nearReach" min:"1" max:"2000"`        // to nodes, enemies and downed friends
	FarReach        int64 `json:"farReach" min:"100" max:"2000"`       // to building sites, containers and stations
	HarvestDrains   int64 `json:"harvestDrains" min:"1" max:"3000"`    // the wait between hits on a node
	AttackDrains    int64 `json:"attackDrains" min:"1" max:"3000"`     // the wait between attacks
	UseDrains       int64 `json:"useDrains" min:"1" max:"3000"`        // the wait between uses of items
	FistDamage      int64 `json:"fistDamage" min:"1" max:"10000"`      // the damage without a weapon
	EnemyReach      int64 `json:"enemyReach" min:"1" max:"2000"`       // how near an enemy comes to strike
	BleedOutDrains  int64 `json:"bleedOutDrains" min:"1" max:"180000"` // until a downed player washes ashore
	ReviveHP        int64 `json:"reviveHp" min:"1" max:"10000"`        // the health of a revived player
}

// A Look tells a client how to draw something.
type Look struct {
	Shape ID             `json:"shape"`          // a shape that clients draw, such as log, tree, chest or crab
	Color Color          `json:"color"`          // the color of that shape
	Image pack.ImageName `json:"image,omitzero"` // a PNG in place of the shape: its path in the pack, or on the wire its URL's path
}

// A Color is #rrggbb.
type Color string

var colorPattern = regexp.MustCompile(`^#[0-9a-fA-F]{6}$`)

// Normalize implements jsonfile.Normalizer.
func (c Color) Normalize() string { return strings.TrimSpace(string(c)) }

// Check implements jsonfile.Checker.
func (c Color) Check() error {
	if !colorPattern.MatchString(string(c)) {
		return errors.New("a color is written like #4f9d69")
	}
	return nil
}

// An Item is anything that a bag can hold.
type Item struct {
	Name        string      `json:"name"`
	Description Description `json:"description,omitzero"` // what it is for
	Look        Look        `json:"look"`
	MaxStack    int64       `json:"maxStack" min:"1" max:"9999"`        // how many fit in one stack
	Heals       int64       `json:"heals,omitzero" min:"0" max:"10000"` // the health that using one gives back
	Gear        *Gear       `json:"gear,omitzero"`
}

// Gear is what makes an item equippable. Each piece has its own id and wear.
type Gear struct {
	Slot       Slot    `json:"slot"`
	Durability int64   `json:"durability" min:"1" max:"100000"`     // its uses until it is worn out
	Repair     Amounts `json:"repair" min:"1" max:"9999"`           // what a repair costs
	Tool       ID      `json:"tool,omitzero"`                       // its kind of tool, such as axe or pick
	ToolBonus  int64   `json:"toolBonus,omitzero" min:"0" max:"99"` // more items for each hit on a node with that tool
	Damage     int64   `json:"damage,omitzero" min:"0" max:"10000"` // a weapon's damage
	Armor      int64   `json:"armor,omitzero" min:"0" max:"10000"`  // what armor takes off each hit
}

// A Slot is where gear is worn.
type Slot string

// Slots are in the order of a player's equipment.
var Slots = [2]Slot{"weapon", "armor"}

// Normalize implements jsonfile.Normalizer.
func (s Slot) Normalize() string { return strings.ToLower(strings.TrimSpace(string(s))) }

// Check implements jsonfile.Checker.
func (s Slot) Check() error {
	if !slices.Contains(Slots[:], s) {
		return errors.New(`must be "weapon" or "armor"`)
	}
	return nil
}

// Amounts maps items to counts.
type Amounts map[ID]int64

// A Node is a resource on a land, such as a tree. It gives an item at each hit.
type Node struct {
	Name  string `json:"name"`
	Look  Look   `json:"look"`
	Item  ID     `json:"item"`                    // the item that it gives
	Yield int64  `json:"yield" min:"1" max:"99"`  // how many for each hit
	Hits  int64  `json:"hits" min:"1" max:"1000"` // the hits until it is spent
	Tool  ID     `json:"tool,omitzero"`           // the kind of tool that adds its bonus
}

// A Recipe turns items into an item.
type Recipe struct {
	Tier    int64   `json:"tier" min:"1" max:"99"`    // orders the list of recipes
	Cost    Amounts `json:"cost" min:"1" max:"9999"`  // item ids and their counts
	Item    ID      `json:"item"`                     // the item that it makes
	Count   int64   `json:"count" min:"1" max:"9999"` // how many it makes
	Station ID      `json:"station,omitzero"`         // a structure that must be in reach
}

// A Structure is something to build at home. A structure with Stacks is a container.
type Structure struct {
	Name        string      `json:"name"`
	Description Description `json:"description,omitzero"`               // what it does, which players read before they build it
	Verb        Title       `json:"verb,omitzero"`                      // the caption of the button that uses it, in place of Use
	Outline     int64       `json:"outline,omitzero" min:"0" max:"200"` // clients draw a border this many tiles around it
	Look        Look        `json:"look"`
	W           int64       `json:"w" min:"1" max:"16"`                // its width in tiles
	H           int64       `json:"h" min:"1" max:"16"`                // its height in tiles
	Solid       bool        `json:"solid"`                             // whether it blocks the way
	Cost        Amounts     `json:"cost" min:"1" max:"9999"`           // item ids and their counts
	CostOf      ID          `json:"costOf,omitzero"`                   // a kind whose cost it has in place of its own, also after a patch of that
	Stacks      int64       `json:"stacks,omitzero" min:"0" max:"100"` // how many stacks it stores
	Hidden      bool        `json:"hidden,omitzero"`                   // whether only a script can make it, so that players cannot build it
	Floor       *bool       `json:"floor,omitzero"`                    // whether other structures can stand on it; the shape floor implies it, unless it is solid or has stacks
}

// IsFloor reports whether other structures may stand on this one.
func (s Structure) IsFloor() bool {
	if s.Floor != nil {
		return *s.Floor
	}
	return s.Look.Shape == "floor" && s.canBeFloor()
}

func (s Structure) canBeFloor() bool { return !s.Solid && s.Stacks == 0 }

// An Enemy is a kind of creature that lives on lands.
type Enemy struct {
	Name         string  `json:"name"`
	Look         Look    `json:"look"`
	HP           int64   `json:"hp" min:"1" max:"100000"`
	Damage       int64   `json:"damage" min:"1" max:"10000"`
	Speed        int64   `json:"speed" min:"1" max:"99"`                 // units in a drain; a tile is 100 units
	Sight        int64   `json:"sight" min:"1" max:"40000"`              // how far it sees, in units
	AttackDrains int64   `json:"attackDrains" min:"1" max:"3000"`        // the wait between attacks; 50 is a second
	Loot         Amounts `json:"loot" min:"1" max:"9999"`                // item ids and their counts
	Recovery     int64   `json:"recovery,omitzero" min:"0" max:"100000"` // the health that it gets back each second, once it has struck nobody for 3 seconds
	Scale        int64   `json:"scale,omitzero" min:"0" max:"3"`         // how many times the usual size its image is drawn
}

// A Land is a template for what the tide brings. Each character of Tiles is
// Water, Ground, or a letter that stands for ground with something on it. Its
// landing, which meets the pier, is the middle of its left edge.
type Land struct {
	Name    string        `json:"name"`
	Look    Look          `json:"look"`
	Weight  int64         `json:"weight" min:"1" max:"1000000"` // how often it comes, against the other weights
	Unlocks []ID          `json:"unlocks"`                      // the recipes that the first step on it teaches
	Nodes   map[string]ID `json:"nodes"`                        // a letter of the map to a node id
	Enemies map[string]ID `json:"enemies"`                      // a letter of the map to an enemy id
	Tiles   []string      `json:"tiles"`                        // rows of ~ for water, . for ground, and letters
}

// Home is the island that stays. Its characters are Water, Ground and Planks.
type Home struct {
	Map
	Piers []Pier `json:"piers"`
}

// A Pier says where a land docks. X and Y are the tile on which the land's landing lies.
// Rotation is how far the land is turned, in clockwise quarter turns.
type Pier struct {
	X        int64 `json:"x" min:"-1000" max:"1000"`
	Y        int64 `json:"y" min:"-1000" max:"1000"`
	Rotation int64 `json:"rotation" min:"0" max:"3"`
}

// Sorted yields the entries of m in key order, so that no result depends on
// the order of a map.
func Sorted[M ~map[K]V, K ~string, V any](m M) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		keys := slices.AppendSeq(make([]K, 0, len(m)), maps.Keys(m))
		slices.Sort(keys)
		for _, key := range keys {
			if !yield(key, m[key]) {
				return
			}
		}
	}
}
