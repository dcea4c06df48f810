# Crops. A bed goes through three kinds, and starts again when it is picked.

load("logbook.star", "SUNFLOWER_BEDS", "complete", "is_done")
load("util.star", "HOUR", "MINUTE", "OVERNIGHT", "growing_time", "in_words", "require")

CROPS = {
    "flax": {"secs": 3 * MINUTE, "item": "homestead.flax", "count": 2},
    "carrot": {"secs": 5 * MINUTE, "item": "homestead.carrot", "count": 2},
    "sunflower": {"secs": OVERNIGHT, "item": "homestead.seeds", "count": 6},
}
STAGES = ["bed", "young", "ripe"]

require([crop["item"] for crop in CROPS.values()])

def kind_of(name, stage):
    return "homestead.%s_%s" % (name, stage)

CROP_OF = {kind_of(name, stage): name for name in CROPS for stage in STAGES}

def count_beds(name):
    return len([bed for stage in STAGES for bed in world.structures(kind_of(name, stage))])

def sow(e):
    bed = e.structure
    name = CROP_OF[bed.kind]
    secs = growing_time(CROPS[name]["secs"])
    bed.become(kind_of(name, "bed"))
    bed.storage.set("ripe_at", world.now + secs)

    # Timers run in order, also when both fell due while the server was off.
    bed.after(secs // 2, "grow", kind_of(name, "young"))
    bed.after(secs, "grow", kind_of(name, "ripe"))

    if name == "sunflower" and not is_done("sunflower") and count_beds(name) >= SUNFLOWER_BEDS:
        complete("sunflower", e.player)

def pick(e):
    name = CROP_OF[e.structure.kind]
    e.player.give(CROPS[name]["item"], CROPS[name]["count"])
    sow(e)
    if name == "flax":
        complete("flax", e.player)

def check(e):
    ripe_at = e.structure.storage.get("ripe_at")
    if ripe_at:
        refuse("It is ripe in %s." % in_words(ripe_at - world.now))
    sow(e)  # it was built while scripts were off

def add_garden():
    timer("grow", lambda e: e.structure.become(e.data))
    for name, crop in CROPS.items():
        on("placed", sow, structure = kind_of(name, "bed"))
        on("interact", pick, structure = kind_of(name, "ripe"))

        # A quick crop cannot be used until it is ripe, so that the action key goes straight to the ripe beds.
        if crop["secs"] > HOUR:
            on("interact", check, structure = kind_of(name, "bed"))
            on("interact", check, structure = kind_of(name, "young"))
