# What the sea gives: a trap fills with the tide, and a rod needs someone to tend it.

load("logbook.star", "complete")
load("util.star", "in_words", "require")

# In how many of a hundred catches each item comes up.
CATCHES = {
    "homestead.fish": 30,
    "homestead.sea_glass": 34,
    "wood": 14,
    "fiber": 10,
    "shell": 5,
    "kelp": 5,
    "homestead.pearl": 1,
    "tide_crystal": 1,
}
TICKETS = [item for item, chance in CATCHES.items() for _ in range(chance)]

require(CATCHES)

TRAP = "homestead.trap"
FULL_TRAP = "homestead.trap_full"
CATCHES_PER_TIDE = 2
TRAP_HOLDS = 16
TRAP_SPACING = 8

ROD = "homestead.rod"
CAST_ROD = "homestead.rod_cast"
BITTEN_ROD = "homestead.rod_bite"
BITE_SECS = 3

def give_catch(player):
    item = TICKETS[random(len(TICKETS))]
    player.give(item)
    return item

def check_shore(e):
    if world.tile(e.x, e.y) != "ground":
        return None  # the rules refuse that
    if "water" not in [world.tile(e.x + dx, e.y + dy) for dx, dy in [(1, 0), (-1, 0), (0, 1), (0, -1)]]:
        return "It must stand on the last tile of ground before the water."

def check_spacing(e):
    for kind in [TRAP, FULL_TRAP]:
        if world.structures(kind, near = (e.x, e.y), radius = TRAP_SPACING - 1):
            return "Another trap is too near. Traps need %d tiles between them." % TRAP_SPACING

def set_trap(e):
    e.structure.become(TRAP)
    e.structure.storage.set("first_catch_at", world.next_tide)
    e.structure.after(world.next_tide - world.now, "fill")

def empty_trap(e):
    later_tides = max(world.now - e.structure.storage.get("first_catch_at"), 0) // world.tide_secs
    for _ in range(min((1 + later_tides) * CATCHES_PER_TIDE, TRAP_HOLDS)):
        give_catch(e.player)
    set_trap(e)
    complete("trap", e.player)

def check_trap(e):
    if e.structure.storage.get("first_catch_at"):
        refuse("It is empty. The next land docks in %s." % in_words(world.next_tide - world.now))
    set_trap(e)  # it was built while scripts were off

def cast(e):
    e.structure.become(CAST_ROD)
    e.structure.after(3 + random(5), "bite")

def bite(e):
    e.structure.become(BITTEN_ROD)
    e.structure.after(BITE_SECS, "escape")

def reel_in(e):
    e.structure.cancel()
    e.structure.become(ROD)

def pull(e):
    reel_in(e)
    if give_catch(e.player) == "homestead.fish":
        complete("fish", e.player)

def add_shore():
    guard("place", check_shore, structure = TRAP)
    guard("place", check_spacing, structure = TRAP)
    on("placed", set_trap, structure = TRAP)
    timer("fill", lambda e: e.structure.become(FULL_TRAP))
    on("interact", check_trap, structure = TRAP)
    on("interact", empty_trap, structure = FULL_TRAP)

    guard("place", check_shore, structure = ROD)

    # A rod cannot be used while it waits for a bite, so that the action key goes straight to the others.
    on("interact", cast, structure = ROD)
    on("interact", pull, structure = BITTEN_ROD)
    timer("bite", bite)
    timer("escape", reel_in)
