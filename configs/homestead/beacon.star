# The beacon and its guardian. All progress is in the world's storage, so any beacon will do, and demolishing one loses none.

load("logbook.star", "complete", "is_done")
load("util.star", "amount", "in_words", "land_name", "listed", "require")

DARK = "beacon"
LIT = "homestead.beacon_lit"
GOLDEN = "homestead.beacon_golden"
BEACONS = [DARK, LIT, GOLDEN]

NEEDS = {
    "stone": 300,
    "brick": 160,
    "plank": 160,
    "rope": 40,
    "resin": 20,
    "copper_ingot": 20,
    "homestead.linen": 48,
    "homestead.glass": 26,
    "homestead.oil": 12,
    "homestead.lens": 1,
}

require(NEEDS)

GUARDIAN = "homestead.guardian"
CRAB_SECS = 20
REWARD = 12
MAX_REWARDED = 64
MAX_NAMED = 8

def needs_lines():
    brought = storage.get("brought", {})
    return [
        "%s %s: %d of %d" % ("✓" if brought.get(item, 0) >= n else "○", world.item_name(item), brought.get(item, 0), n)
        for item, n in NEEDS.items()
    ]

def show_progress(beacon):
    if is_done("guardian"):
        beacon.become(GOLDEN)
        beacon.label("The guardian fell to " + storage.get("victors"))
    elif is_done("beacon"):
        beacon.become(LIT)

def show_needs(player):
    text = "To light the beacon, bring it all this. What you hand over stays with it for good.\n\n" + "\n".join(needs_lines())
    player.show("bring", "Tide beacon", text, ["Hand over what I carry"])

def bring(e):
    if not e.structure:
        refuse("The beacon is gone. What you have handed over counts for the next one.")
    brought = storage.get("brought", {})
    handed = []
    for item, needed in NEEDS.items():
        n = min(e.player.count(item), needed - brought.get(item, 0))
        if n > 0:
            e.player.take(item, n)
            brought[item] = brought.get(item, 0) + n
            handed.append(amount(item, n))
    if not handed and not has_all(brought):
        refuse("You carry nothing that it still needs.")
    storage.set("brought", brought)
    if has_all(brought):
        complete("beacon", e.player)
        show_progress(e.structure)
    else:
        say("%s has brought the beacon %s." % (e.player.name, listed(handed)))
        show_needs(e.player)

def has_all(brought):
    return all([brought.get(item, 0) >= n for item, n in NEEDS.items()])

def guardians_land():
    """Returns None unless the guardian is awake. It goes with its land, and at a restart."""
    for land in world.lands():
        if GUARDIAN in land.enemies():
            return land

def show_call(player):
    lands = world.lands()
    text = "Its light wakes the guardian on a docked land. It hits hard, and heals when it cannot get at anyone. "
    text += "Bring friends, swords, armor and chowder.\n\n"
    text += "Where shall it rise?" if lands else "No land is docked now."
    buttons = ["%s, leaves in %s" % (land_name(land), in_words(land.departs_t - world.now)) for land in lands]
    player.show("call", "Call the guardian", text, buttons + ["Not now"], data = [land.docking for land in lands])

def check_asleep():
    land = guardians_land()
    if land:
        refuse("The guardian is awake on %s." % land_name(land))

def call(e):
    if e.button == len(e.data):
        return
    check_asleep()
    world.spawn(GUARDIAN, e.data[e.button])
    land = guardians_land()
    storage.set("lair", land.docking)
    storage.delete("carried_home")
    after(CRAB_SECS, "crab", land.docking)
    say("%s has woken the guardian on %s!" % (e.player.name, land_name(land)))

def shake_off_crab(e):
    land = guardians_land()
    if land and land.docking == e.data:
        after(CRAB_SECS, "crab", e.data)
        if len([kind for kind in land.enemies() if kind == "crab"]) < 3:
            world.spawn("crab", land.docking)

def carry_home(e):
    # Beside the guardian they would fall again at once, and so could take all of its blows at no cost.
    land = e.friend.land
    if land and GUARDIAN in land.enemies():
        e.friend.teleport(0, 0)
        e.friend.tell("A wave carries you home, away from the guardian. Eat, and hurry back.")
        keys = [key for key in storage.get("carried_home", []) if key != e.friend.key]
        storage.set("carried_home", [e.friend.key] + keys[:MAX_REWARDED])

def has_fought(player):
    is_there = player.land and player.land.docking == storage.get("lair")
    return is_there or player.key in storage.get("carried_home", [])

def use(e):
    if not is_done("beacon"):
        show_needs(e.player)
        return
    check_asleep()
    show_progress(e.structure)
    show_call(e.player)

def celebrate(e):
    if e.enemy_type != GUARDIAN:
        return
    fighters = [e.player] + [p for p in world.players() if p != e.player and has_fought(p)]
    for fighter in fighters[:MAX_REWARDED]:
        after(0, "reward", fighter.key)
    names = listed([p.name for p in fighters[:MAX_NAMED]] + (["more"] if len(fighters) > MAX_NAMED else []))
    say("The guardian has fallen to %s." % names)
    if is_done("guardian"):
        return
    storage.set("victors", names)
    complete("guardian", e.player)
    say("At home, the beacon burns golden. A trader has seen it: build her a stall.")

    # Any further ones follow when they are used.
    for beacon in world.structures(LIT)[:20]:
        show_progress(beacon)

def reward(e):
    # For a full bag this is refused, and the timer runs again.
    fighter = world.player(e.data)
    fighter.give("homestead.pearl", REWARD)
    fighter.tell("The guardian has left you %d pearls." % REWARD)

def add_beacon():
    on("placed", lambda e: show_progress(e.structure), structure = DARK)
    for kind in BEACONS:
        on("interact", use, structure = kind)
    dialog("bring", bring)
    dialog("call", call)
    timer("crab", shake_off_crab)
    on("revived", carry_home)
    on("enemyDefeated", celebrate)
    timer("reward", reward)
