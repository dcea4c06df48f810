# A chest with a lock. It is locked when it is built.

load("friends.star", "is_trusted", "keep_out", "show_friends")
load("util.star", "name_of")

LOCKED = "homestead.locked_chest"
UNLOCKED = "homestead.unlocked_chest"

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

    # One handler has fuel for a few hundred changes.
    chests = [chest for chest in world.structures(LOCKED) if chest.built_by == owner.key]
    for chest in chests[:100]:
        chest.become(UNLOCKED)
    print("Unlocked %d of %s's %d locked chests." % (len(chests[:100]), owner.name, len(chests)))

def add_locks():
    for name in ["take", "store", "demolish"]:
        guard(name, protect, structure = LOCKED)
    on("interact", ask, structure = LOCKED)
    on("interact", ask, structure = UNLOCKED)
    dialog("lock", turn_key)
    command("unlock", unlock, help = "Unlock the chests of the player with this name", operator = True)
