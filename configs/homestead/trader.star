# The trader. Each day she wants three things, and sells one. Each player can make each of those deals once.

load("logbook.star", "is_done")
load("util.star", "DAY", "amount", "in_words", "require", "today")

STALL = "homestead.trader"
PEARL = "homestead.pearl"

# She wants one from each list: an item, how many of it, and the pearls that she pays.
WANTS = [
    [("wood", 60, 2), ("stone", 50, 2), ("clay", 30, 2), ("fiber", 40, 2), ("kelp", 20, 2), ("shell", 15, 2), ("resin", 12, 2)],
    [("homestead.carrot", 20, 3), ("homestead.linen", 6, 3), ("homestead.smoked_fish", 10, 3), ("homestead.oil", 8, 3), ("brick", 30, 3)],
    [("homestead.chowder", 5, 5), ("homestead.glass", 3, 5), ("kelp_wrap", 6, 5), ("bandage", 12, 5), ("crab_stew", 4, 5)],
]

# An item that she never wants, how many of it, and the pearls that she asks.
OFFERS = [("tide_crystal", 6, 6), ("iron_ingot", 4, 4), ("wisp_ember", 2, 4), ("hide", 4, 3), ("copper_ingot", 6, 4)]

require([item for goods in WANTS + [OFFERS] for item, _, _ in goods])

def todays_deals():
    """Returns pairs of what the player pays and gets. Each is an item and a count."""
    deals = []
    for i, goods in enumerate(WANTS):
        item, n, pearls = goods[random(len(goods), key = "want %d on day %d" % (i, today()))]
        deals.append([(item, n), (PEARL, pearls)])
    item, n, pearls = OFFERS[random(len(OFFERS), key = "offer on day %d" % today())]
    return deals + [[(PEARL, pearls), (item, n)]]

def describe(deal):
    return "%s for %s" % tuple([amount(item, n) + ("s" if item == PEARL else "") for item, n in deal])

def trader_lines():
    return ["○ " + describe(deal) for deal in todays_deals()]

def deals_made(player):
    traded = player.storage.get("traded")
    return traded["deals"] if traded and traded["day"] == today() else []

def show_deals(player):
    deals = todays_deals()
    left = [i for i in range(len(deals)) if i not in deals_made(player)]
    text = "Here is what I trade today." if left else "That is all for today."
    text += " I will want other things in %s.\n\nYour pearls: %d" % (in_words(DAY - world.now % DAY), player.count(PEARL))
    buttons = ["Give " + describe(deals[i]) for i in left]
    player.show("trade", "Trader", text, buttons + ["Goodbye"], data = {"day": today(), "deals": left})

def trade(e):
    if e.button == len(e.data["deals"]):
        return
    if e.data["day"] == today():
        i = e.data["deals"][e.button]
        paid, got = todays_deals()[i]
        e.player.take(paid[0], paid[1])
        e.player.give(got[0], got[1])
        e.player.storage.set("traded", {"day": today(), "deals": deals_made(e.player) + [i]})
    else:
        e.player.tell("A new day has begun, and the trader wants other things.")
    show_deals(e.player)

def check_stall(e):
    if not is_done("guardian"):
        return "No trader dares to come until the guardian is beaten."

def add_trader():
    guard("place", check_stall, structure = STALL)
    on("interact", lambda e: show_deals(e.player), structure = STALL)
    dialog("trade", trade)
