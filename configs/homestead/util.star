# What several parts use.

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR

# Short enough that what was begun late in one evening is ready early in the next.
OVERNIGHT = 16 * HOUR

# What others cannot remove stays so many tiles away from the piers and the landing spot.
MARGIN = 2

def growing_time(secs):
    """Applies the host's speed of growth."""
    return max(secs * 100 // settings["growthPercent"], 1)

def today():
    return world.now // DAY

def in_words(secs):
    """Rounds up, so that nobody comes back too early."""
    if secs > 90 * MINUTE:
        return "%d h" % ((secs + HOUR - 1) // HOUR)
    if secs > 90:
        return "%d min" % ((secs + MINUTE - 1) // MINUTE)
    return "%d s" % max(secs, 1)

def amount(item, n):
    return "%d %s" % (n, world.item_name(item).lower())

def amounts(counts):
    return listed([amount(item, n) for item, n in counts.items()])

def listed(words):
    """Joins words like "a, b and c"."""
    if len(words) < 2:
        return "".join(words)
    return ", ".join(words[:-1]) + " and " + words[-1]

def require(items):
    """Fails unless the world's content has these items. Call it at the top level, for ids that stand in a table."""
    for item in items:
        world.item_name(item)

def name_of(key):
    player = world.player(key)
    return player.name if player else "Someone"

def land_name(land):
    """Adds the direction, because two lands of one kind can be docked."""
    if abs(land.x) > abs(land.y):
        direction = "east" if land.x > 0 else "west"
    else:
        direction = "south" if land.y > 0 else "north"
    return "%s (%s)" % (land.name, direction)

def public_place_near(x, y, reach):
    """Names a place within so many tiles that nobody may block, or returns None."""
    if max(abs(x), abs(y)) <= reach:
        return "the landing spot"
    for column in range(x - reach, x + reach + 1):
        if "pier" in [world.tile(column, row) for row in range(y - reach, y + reach + 1)]:
            return "a pier"
