# The simulator's pack. It says in the chat what it has done, and the ledger counts from that.

def book(what, n):
    say("%d %s" % (n, what))

def give(holder, item, n):
    holder.give(item, n)
    book("item " + item, n)

def take(holder, item, n):
    holder.take(item, n)
    book("item " + item, -n)

def count(owner, name):
    n = 1 + random(9)
    owner.set("n", owner.get("n", 0) + n)
    book(name + ":storage:n", n)

def count_at(structure):
    count(structure.storage, "structure:" + structure.id)
    structure.label(str(structure.storage.get("n")))

def set_timer(structure):
    if structure:
        structure.after(random(15), "ring")
        book("structure:%s:timer" % structure.id, 1)
    else:
        after(random(15), "ring")
        book("world:timer", 1)

# A handler that gets this far sometimes fails, and is sometimes refused.
def risky(handler):
    def run(e):
        handler(e)
        luck = (world.now + storage.get("n", 0)) % 10
        if luck < 2:
            book("handlers that had to leave no trace", 1)
            refuse("No.") if luck else fail("on purpose")
    return run

def ring(e):
    count(storage, "world")
    if not e.structure:
        book("world:timer", -1)
        return
    book("structure:%s:timer" % e.structure.id, -1)
    if e.structure.kind == CHEST:
        give(e.structure, "stone", 2)
    if random(2):
        set_timer(e.structure)

def interact(e):
    s = e.structure
    count_at(s)
    if s.kind == CHEST:
        source, target = (s, e.player) if s.count("wood") > 2 else (e.player, s)
        take(source, "wood", 2)
        give(target, "wood", 2)
    elif s.kind in (WALL, OPEN):
        book("structure:%s:open" % s.id, 1 if s.kind == WALL else -1)
        s.become(OPEN if s.kind == WALL else WALL)
    else:
        give(e.player, "fiber", 3)
        book("structure " + s.id, -1)
        s.remove()

def placed(e):
    count_at(e.structure)
    set_timer(e.structure)

def joined(e):
    if e.player.name != "Witness":
        count(e.player.storage, "player:" + e.player.key)
        e.player.note(str(e.player.storage.get("n")))

def shop(e):
    e.player.show("buy", "Shop", buttons=["Stone", "Axe"], data=1 + random(4))
    set_timer(None)

def buy(e):
    if e.button:
        give(e.player, "stone_axe", 1)
    else:
        take(e.player, "wood", e.data)
        give(e.player, "stone", 1)

def gift(e):
    count(storage, "world")
    give(e.player, "berries", 1 + random(3))

def rob(e):
    players = world.players()
    take(players[random(len(players))], "stone", 2)
    give(e.player, "stone", 2)
    e.player.teleport(0, 0)

def guard_store(e):
    if e.count == 2:
        return "Not two."
    if e.count == 3:
        fail("on purpose")

CHEST, WALL, OPEN = "chest", "wall", "sim.open"

on("interact", risky(interact))
on("placed", risky(placed))
on("joined", risky(joined))
timer("ring", risky(ring))
dialog("buy", risky(buy))
command("shop", risky(shop))
command("gift", risky(gift))
command("rob", risky(rob))
command("spin", lambda e: [gift(e), [0 for i in range(100000)]])
guard("store", guard_store)
