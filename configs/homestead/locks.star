# A chest with a lock. It is locked when it is built. Like any chest, anyone can demolish it once it is empty.

load("friends.star", "is_trusted", "keep_out", "show_friends")
load("util.star", "MARGIN", "name_of", "public_place_near")

LOCKED = "homestead.locked_chest"
UNLOCKED = "homestead.unlocked_chest"

# Too few to wall in the landing spot or a pier.
MAX_CHESTS = 8

def chests_of(player):
    return [chest for chest in world.structures(LOCKED) + world.structures(UNLOCKED) if chest.built_by == player.key]

def check_place(e):
    if world.tile(e.x, e.y) != "ground":
        return None  # the rules refuse that
    place = public_place_near(e.x, e.y, MARGIN)
    if place:
        return "A locked chest cannot stand so near %s." % place
    if len(chests_of(e.player)) >= MAX_CHESTS:
        return "You have reached the limit of %d chests with locks." % MAX_CHESTS

def protect(e):
    if not is_trusted(e.player, e.structure.built_by):
        return keep_out(e.structure.built_by, "locked chest")

def check_builder(e):
    if not e.structure:
        refuse("The chest is gone.")
    if e.structure.built_by != e.player.key:
        refuse("Only %s has the key." % name_of(e.structure.built_by))

def ask(e):
    check_builder(e)
    if e.structure.kind == LOCKED:
        e.player.show("lock", "Locked chest", "Only you and your friends can use it.", ["Unlock", "Friends"], data = UNLOCKED)
    else:
        e.player.show("lock", "Unlocked chest", "Anyone can use it.", ["Lock", "Friends"], data = LOCKED)

def turn_key(e):
    if e.button == 1:
        show_friends(e.player)
        return
    check_builder(e)
    e.structure.become(e.data)

def unlock(e):
    owner = world.player_named(e.text)
    if not owner:
        refuse("Give the name of the player whose chests to unlock.")
    for chest in chests_of(owner):
        chest.become(UNLOCKED)
    print("%s's chests are unlocked." % owner.name)

def add_locks():
    guard("place", check_place, structure = LOCKED)
    for name in ["take", "store"]:
        guard(name, protect, structure = LOCKED)
    on("interact", ask, structure = LOCKED)
    on("interact", ask, structure = UNLOCKED)
    dialog("lock", turn_key)
    command("unlock", unlock, help = "Unlock the chests of the player with this name", operator = True)
