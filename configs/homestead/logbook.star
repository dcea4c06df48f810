# The logbook that all players share. Its steps count in any order, and the screen shows the first that is open.

load("util.star", "require")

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
        "Plant sunflowers",
        "They ripen overnight. The beacon needs the oil of 8 beds, so plant them today.",
        teaches = ["homestead.oil"],
    ),
    "fish": step(
        "Catch a fish",
        "Build a fishing rod on the shore. Cast, and pull when the float dips.",
        teaches = ["homestead.chowder"],
    ),
    "trap": step("Empty a tide trap", "Make linen from flax, and build a trap on the shore. It catches something each time a land docks."),
    "glass": step(
        "Fire glass in a kiln",
        "Build a kiln with clay from the Clay Flats. Put in sea glass, and coal or wood.",
        teaches = ["homestead.lens_blank"],
    ),
    "copper": step("Smelt copper", "Build a furnace of bricks, and bring ore from the Copper Crag."),
    "oil": step(
        "Press lamp oil",
        "Pick the sunflowers, and take the seeds to a workbench. Until they are ripe, gather for the beacon: /goal lists what it needs.",
    ),
    "lens": step("Begin to fire the lens", "Make a lens blank at a workbench, and leave it in a kiln with 20 coal. It takes all night."),
    "sword": step("Forge an iron sword", "The Cinder Isle has iron, and wisps. Wear shell mail there. The sword needs an anvil."),
    "beacon": step("Light the beacon", "Build a Tide beacon with crystals from the Crystal Reef, and bring it all that /goal lists."),
    "guardian": step(
        "Beat the guardian",
        "Call it at the beacon. Go with a friend or two, each with a sword, shell mail and 8 chowders. Alone, wear tide gear and bring 20.",
    ),
}

# The step that making an item completes. The better tools count too, for a world that is older than its logbook.
STEP_OF_CRAFTED = {
    "stone_axe": "axe",
    "copper_axe": "axe",
    "copper_ingot": "copper",
    "homestead.oil": "oil",
    "iron_sword": "sword",
    "tide_blade": "sword",
}

require(STEP_OF_CRAFTED)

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
    return [("✓ " if name in done else "○ ") + s["title"] for name, s in STEPS.items()]

def note_crafted(e):
    if e.item_id in STEP_OF_CRAFTED:
        complete(STEP_OF_CRAFTED[e.item_id], e.player)

def add_logbook():
    on("joined", lambda e: show_note())
    on("crafted", note_crafted)
    for kind in ["chest", "homestead.locked_chest"]:
        on("placed", lambda e: complete("chest", e.player), structure = kind)
