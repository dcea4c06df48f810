# The logbook that all players share. Its steps count in any order, and the screen shows the first that is open.

load("util.star", "require")

# One harvest of this many beds gives all the oil that the beacon takes.
SUNFLOWER_BEDS = 8

# What a lens blank takes.
LENS_GLASS = 12

# /goal explains this many open steps, because the first may be waiting for a crop, a firing or a land.
STEPS_EXPLAINED = 3

def step(title, hint, teaches = []):
    return {"title": title, "hint": hint, "teaches": teaches}

STEPS = {
    "axe": step("Make a stone axe", "Gather wood and stone on a docked land, and open Craft."),
    "chest": step("Build a chest", "You can build anywhere at home."),
    "flax": step(
        "Pick flax",
        "Build a few flax beds. They ripen while you gather.",
        teaches = ["homestead.linen"],
    ),
    "sunflower": step(
        "Plant %d sunflower beds" % SUNFLOWER_BEDS,
        "They ripen overnight, so plant them today. The beacon needs their oil.",
        teaches = ["homestead.oil"],
    ),
    "fish": step(
        "Catch a fish",
        "Build a few fishing rods on the shore, side by side. Cast, and pull when a float dips.",
        teaches = ["homestead.chowder"],
    ),
    "trap": step("Empty a tide trap", "Make linen from flax, and build a trap on the shore. It catches two things each time a land docks."),
    "glass": step(
        "Fire %d glass for the lens" % LENS_GLASS,
        "Build a kiln with clay from the Clay Flats. Put in sea glass from rods and traps, and coal or wood.",
        teaches = ["homestead.lens_blank"],
    ),
    "copper": step(
        "Make a copper axe or pick",
        "Smelt ore from the Copper Crag in a furnace. You also need a workbench, and resin from the Pinewood.",
    ),
    "oil": step(
        "Press lamp oil",
        "After a night, pick the sunflowers and take the seeds to a workbench. Until then, gather what /goal lists for the beacon.",
    ),
    "lens": step("Begin to fire the lens", "Make a lens blank at a workbench, and leave it in a kiln with 20 coal. It takes all night."),
    "sword": step("Forge an iron sword", "The Cinder Isle has iron, and wisps. Wear shell mail there. The sword needs an anvil."),
    "beacon": step("Light the beacon", "Build a Tide beacon with crystals from the Crystal Reef, and bring it all that /goal lists."),
    "guardian": step(
        "Beat the guardian",
        "Call it at the beacon. Go with a friend or two, each with a sword, shell mail and 10 chowders. Alone, wear tide gear and bring 20.",
    ),
}

# The items that complete a step when they are made. The better ones count too, for a world that is older than its logbook.
ITEMS_OF_STEP = {
    "axe": ["stone_axe", "copper_axe"],
    "copper": ["copper_axe", "copper_pick"],
    "oil": ["homestead.oil"],
    "sword": ["iron_sword", "tide_blade"],
}

require([item for items in ITEMS_OF_STEP.values() for item in items])

def is_done(name):
    return name in storage.get("logbook", [])

def show_note():
    done = storage.get("logbook", [])
    to_do = [s for name, s in STEPS.items() if name not in done]
    if not to_do:
        world.note("")
        return
    text = "Logbook %d/%d: %s.\n%s" % (len(done), len(STEPS), to_do[0]["title"], to_do[0]["hint"])
    if len(to_do) > 1:
        text += "\nNext: " + to_do[1]["title"]
    world.note(text)

def complete(name, player):
    """Ticks a step off, unless it is done already. The player is None for what a kiln has done."""
    done = storage.get("logbook", [])
    if name in done:
        return
    storage.set("logbook", done + [name])
    line = "Logbook: ✓ %s%s." % (STEPS[name]["title"], " (%s)" % player.name if player else "")
    for recipe in STEPS[name]["teaches"]:
        world.teach(recipe)
        line += " You can now make %s." % world.item_name(recipe).lower()
    say(line)
    show_note()

def logbook_lines():
    done = storage.get("logbook", [])
    explained = [name for name in STEPS if name not in done][:STEPS_EXPLAINED]
    return [
        "%s %s%s" % ("✓" if name in done else "○", s["title"], ". " + s["hint"] if name in explained else "")
        for name, s in STEPS.items()
    ]

def note_crafted(e):
    for name, items in ITEMS_OF_STEP.items():
        if e.item_id in items:
            complete(name, e.player)

def add_logbook():
    on("joined", lambda e: show_note())
    on("crafted", note_crafted)
    for kind in ["chest", "homestead.locked_chest"]:
        on("placed", lambda e: complete("chest", e.player), structure = kind)
