# A kiln is a container that fires one thing after another.
# What it fires stays inside until it is done, so that an undo can still find stolen goods there.

load("logbook.star", "complete")
load("util.star", "OVERNIGHT", "amounts", "growing_time", "in_words", "require")

COLD = "homestead.kiln"
LIT = "homestead.kiln_lit"

# By product, in the order in which a kiln begins them. Coal comes first, because others need it.
FIRINGS = {
    "coal": {"secs": 15, "takes": {"wood": 4}},
    "brick": {"secs": 10, "takes": {"clay": 1}},
    "homestead.smoked_fish": {"secs": 20, "takes": {"homestead.fish": 1}},
    "homestead.glass": {"secs": 45, "takes": {"homestead.sea_glass": 2, "coal": 1}},
    "homestead.lens": {"secs": OVERNIGHT, "takes": {"homestead.lens_blank": 1, "coal": 20}},
}

require(list(FIRINGS) + [item for firing in FIRINGS.values() for item in firing["takes"]])

def enough_for(kiln, product):
    """Returns how many of a product the kiln's contents would make."""
    return min([kiln.count(item) // n for item, n in FIRINGS[product]["takes"].items()])

def secs_for(product):
    return growing_time(FIRINGS[product]["secs"])

def fire(kiln, product, secs):
    """Makes as many of a product as take so long, and returns the time that is left over."""
    made = min(enough_for(kiln, product), secs // secs_for(product))
    if made == 0:
        return secs
    for item, n in FIRINGS[product]["takes"].items():
        kiln.take(item, made * n)

    # In a full kiln this is refused, and the timer runs again.
    kiln.give(product, made)
    if product == "homestead.glass":
        complete("glass", None)
    return secs - made * secs_for(product)

def work(kiln, spare_secs):
    """Catches up on some time, and begins the next firing, if there is one."""
    kiln.cancel()
    for product in FIRINGS:
        spare_secs = fire(kiln, product, spare_secs)
        if product == "homestead.lens" and enough_for(kiln, product) + kiln.count(product) > 0:
            complete("lens", None)
        if enough_for(kiln, product) > 0:
            secs = secs_for(product) - spare_secs
            kiln.become(LIT)
            kiln.label(world.item_name(product))
            kiln.storage.set("job", {"product": product, "done_at": world.now + secs})
            kiln.after(secs, "fired", product)
            return
    kiln.become(COLD)
    kiln.label("")
    kiln.storage.delete("job")

def finish(e):
    kiln, product = e.structure, e.data
    if enough_for(kiln, product) > 0:
        fire(kiln, product, secs_for(product))
    work(kiln, e.late)

def light(e):
    job = e.structure.storage.get("job")
    if not job or enough_for(e.structure, job["product"]) == 0:
        work(e.structure, 0)

def explain(e):
    light(e)  # an undo may have filled it
    job = e.structure.storage.get("job")
    if not job:
        state = "It lights by itself when it holds one of these:"
    elif job["done_at"] < world.now:
        state = "It has no room for what it has made. Take something out."
    else:
        state = "%s: done in %s. It fires one thing at a time." % (world.item_name(job["product"]), in_words(job["done_at"] - world.now))
    lines = [
        "%s: %s, %s" % (world.item_name(product), amounts(firing["takes"]), in_words(secs_for(product)))
        for product, firing in FIRINGS.items()
    ]
    e.player.show(None, "Kiln", state + "\n\n" + "\n".join(lines))

def add_kiln():
    timer("fired", finish)
    for kind in [COLD, LIT]:
        on("stored", light, structure = kind)
        on("interact", explain, structure = kind)
