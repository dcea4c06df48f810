# A kiln is a container that fires one thing after another.
# What it fires stays inside until it is done, so that an undo can still find stolen goods there.

load("logbook.star", "LENS_GLASS", "complete", "is_done")
load("util.star", "OVERNIGHT", "amounts", "growing_time", "in_words", "require")

COLD = "homestead.kiln"
LIT = "homestead.kiln_lit"

# By product, in the order in which a kiln begins them. Coal comes first, because others need it.
# The first item that each takes is what is fired, and any other is fuel.
FIRINGS = {
    "coal": {"secs": 15, "takes": {"wood": 4}},
    "brick": {"secs": 10, "takes": {"clay": 1}},
    "homestead.smoked_fish": {"secs": 20, "takes": {"homestead.fish": 1}},
    "homestead.glass": {"secs": 45, "takes": {"homestead.sea_glass": 5, "coal": 1}},
    "homestead.lens": {"secs": OVERNIGHT, "takes": {"homestead.lens_blank": 1, "coal": 20}},
}

require(list(FIRINGS) + [item for firing in FIRINGS.values() for item in firing["takes"]])

def enough_for(kiln, product):
    """Returns how many of a product the kiln's contents would make."""
    return min([kiln.count(item) // n for item, n in FIRINGS[product]["takes"].items()])

def secs_for(product):
    return growing_time(FIRINGS[product]["secs"])

def can_make(kiln, product):
    return min(enough_for(kiln, product), kiln.room(product))

def make(kiln, product, count):
    for item, n in FIRINGS[product]["takes"].items():
        kiln.take(item, count * n)
    kiln.give(product, count)
    if product == "homestead.glass" and not is_done("glass"):
        fired = storage.get("glass_fired", 0) + count
        storage.set("glass_fired", fired)
        if fired >= LENS_GLASS:
            complete("glass", None)

def begin(kiln, spare_secs):
    """Catches up on some time, and begins the next firing, if there is one."""
    kiln.cancel()
    for product in FIRINGS:
        if enough_for(kiln, product) == 0:
            continue
        if product == "homestead.lens":
            complete("lens", None)
        count = min(can_make(kiln, product), spare_secs // secs_for(product))
        make(kiln, product, count)
        spare_secs -= count * secs_for(product)
        if enough_for(kiln, product) > 0:
            secs = max(secs_for(product) - spare_secs, 1)
            kiln.become(LIT)
            kiln.label(world.item_name(product))
            kiln.storage.set("job", {"product": product, "done_at": world.now + secs})
            kiln.after(secs, "fired")
            return
    kiln.become(COLD)
    kiln.label("")
    kiln.storage.delete("job")

def is_abandoned(kiln, job):
    item, n = FIRINGS[job["product"]]["takes"].items()[0]
    return kiln.count(item) < n

def work(kiln, spare_secs):
    """Moves on, if that is possible. A firing that is done waits for room and fuel, so that no time is lost."""
    job = kiln.storage.get("job")
    if not job or is_abandoned(kiln, job):
        begin(kiln, 0)
    elif job["done_at"] <= world.now and can_make(kiln, job["product"]) > 0:
        make(kiln, job["product"], 1)
        begin(kiln, spare_secs)
    elif job["done_at"] <= world.now:
        kiln.label("Needs coal" if enough_for(kiln, job["product"]) == 0 else "Full")

def finish(e):
    # The job's time may be ahead of its timer's, if the host has set the world's clock back.
    job = e.structure.storage.get("job")
    e.structure.storage.set("job", dict(job, done_at = world.now))
    work(e.structure, e.late)

def make_room(e):
    # Taking out what is being fired ends no job, so that an undo of a theft loses no time.
    if e.structure.storage.get("job")["done_at"] <= world.now:
        work(e.structure, 0)

def explain(e):
    work(e.structure, 0)  # an undo may have filled it
    job = e.structure.storage.get("job")
    if not job:
        state = "It lights by itself when it holds enough for one of these."
    elif job["done_at"] <= world.now:
        state = "%s: done, once it has the coal and the room." % world.item_name(job["product"])
    else:
        state = "%s: done in %s." % (world.item_name(job["product"]), in_words(job["done_at"] - world.now))
    lines = [
        "%s: %s, %s" % (world.item_name(product), amounts(firing["takes"]), in_words(secs_for(product)))
        for product, firing in FIRINGS.items()
    ]
    e.player.show(None, "Kiln", state + " It fires one thing at a time, from the top of this list.\n\n" + "\n".join(lines))

def add_kiln():
    timer("fired", finish)
    on("took", make_room, structure = LIT)
    for kind in [COLD, LIT]:
        on("stored", lambda e: work(e.structure, 0), structure = kind)
        on("interact", explain, structure = kind)
