# A claim post keeps a square plot for its builder and their friends.

load("beacon.star", "BEACONS")
load("friends.star", "is_trusted", "keep_out", "show_friends")
load("util.star", "MARGIN", "name_of", "public_place_near")

POST = "homestead.claim"

# The plot reaches this far from its post, as the outline in structures.json shows.
RADIUS = 5

# Everyone may use these, wherever they stand.
PUBLIC = BEACONS + ["homestead.trader"]

def protect(player, area):
    for post in world.structures(POST, near = area, radius = RADIUS):
        if not is_trusted(player, post.built_by):
            return keep_out(post.built_by, "plot")

def protect_ground(e):
    return protect(e.player, (e.x, e.y, e.w, e.h))

def protect_structure(e):
    # What someone built as a friend, or an undo has brought back for them, stays theirs.
    if e.structure.built_by != e.player.key and not (e.type == "interact" and e.structure.kind in PUBLIC):
        return protect(e.player, e.structure)

def check_plot(e):
    if not settings["claims"]:
        return "The host has turned claims off."
    if world.tile(e.x, e.y) != "ground":
        return None  # the rules refuse that
    if any([post.built_by == e.player.key for post in world.structures(POST)]):
        return "You have a claim post already. Demolish it first."
    place = public_place_near(e.x, e.y, RADIUS + MARGIN)
    if place:
        return "A claim post must stand at least %d tiles from %s." % (RADIUS + MARGIN + 1, place)
    for post in world.structures(POST, near = (e.x, e.y), radius = 2 * RADIUS):
        return "The plot would overlap %s's." % name_of(post.built_by)
    for other in world.structures(near = (e.x, e.y), radius = RADIUS):
        if other.built_by != e.player.key:
            return "The plot would cover something that %s has built." % name_of(other.built_by)

def protect_post(e):
    if e.structure.built_by != e.player.key:
        return "This claim post is %s's." % name_of(e.structure.built_by)

def unclaim(e):
    owner = world.player_named(e.text)
    posts = world.structures(POST)
    for post in posts:
        if owner and post.built_by == owner.key:
            post.remove()
            owner.tell("The host has removed your claim post.")
            print("Removed %s's claim post. What stands on the plot stays." % owner.name)
            return
    owners = [name_of(post.built_by) for post in posts[:25]]
    refuse("Give the name of a player who has a claim post: %s." % (", ".join(owners) or "nobody has one"))

def add_claims():
    guard("place", check_plot, structure = POST)
    if settings["claims"]:
        guard("place", protect_ground)
        for name in ["demolish", "take", "store", "interact"]:
            guard(name, protect_structure)
        guard("demolish", protect_post, structure = POST)
    on("placed", lambda e: e.structure.label("%s's plot" % e.player.name), structure = POST)
    guard("interact", protect_post, structure = POST)
    on("interact", lambda e: show_friends(e.player), structure = POST)
    command("unclaim", unclaim, help = "Remove the claim post of the player with this name", operator = True)
