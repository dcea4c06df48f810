# The greeting, the starter kit and the chat commands.

load("beacon.star", "needs_lines")
load("logbook.star", "is_done", "logbook_lines")
load("trader.star", "trader_lines")
load("util.star", "MINUTE", "in_words", "land_name", "require", "today")

KIT = {"stone_axe": 1, "stone_pick": 1, "berries": 5}
HOME_COOLDOWN = 5 * MINUTE
MAX_LISTED = 12
MAX_LINE = 1000

require(KIT)

def greet(e):
    # A phone reconnects often, and one greeting a day is enough.
    if settings["greeting"] and e.player.storage.get("greeted_on") != today():
        e.player.storage.set("greeted_on", today())
        e.player.tell("".join(list(settings["greeting"].codepoints())[:MAX_LINE]))

def give_kit(e):
    if e.first and settings["starterKit"]:
        for item, n in KIT.items():
            e.player.give(item, n)

def go_home(e):
    secs_left = e.player.storage.get("home_at", 0) + HOME_COOLDOWN - world.now

    # More than the cooldown is left only if the host has set the world's clock back.
    if 0 < secs_left and secs_left <= HOME_COOLDOWN:
        refuse("You can use /home again in %s." % in_words(secs_left))
    e.player.teleport(0, 0)
    e.player.storage.set("home_at", world.now)

def who(e):
    players = world.players()
    lines = ["%s is %s." % (p.name, "on " + land_name(p.land) if p.land else "at home") for p in players[:MAX_LISTED]]
    if len(players) > MAX_LISTED:
        lines.append("and %d more" % (len(players) - MAX_LISTED))
    e.player.tell("\n".join(lines))

def goal(e):
    lines = logbook_lines()
    if not is_done("beacon"):
        lines += ["", "The beacon needs:"] + needs_lines()
    if is_done("guardian"):
        lines = ["The trader's deals today:"] + trader_lines() + [""] + lines
    e.player.show(None, "Logbook", "\n".join(lines))

def add_chat():
    on("joined", greet)
    on("joined", give_kit)
    command("home", go_home, help = "Go to the landing spot, once in 5 minutes")
    command("who", who, help = "See who is here, and where")
    command("goal", goal, help = "Read the whole logbook")
