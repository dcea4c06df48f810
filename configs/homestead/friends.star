# Each player has one list of friends, which holds for all their locks, signs and their plot.

load("util.star", "listed", "name_of")

MAX_FRIENDS = 32

def is_trusted(player, owner_key):
    if player.key == owner_key:
        return True
    owner = world.player(owner_key)
    return owner != None and player.key in owner.storage.get("friends", [])

def check_trusted(e, what):
    """Refuses unless the event's structure stands, and is the player's or a friend's."""
    if not e.structure:
        refuse("The %s is gone." % what)
    if not is_trusted(e.player, e.structure.built_by):
        refuse(keep_out(e.structure.built_by, what))

def keep_out(owner_key, what):
    return "This %s is %s's. They can name you as a friend." % (what, name_of(owner_key))

def show_friends(player):
    names = [name_of(key) for key in player.storage.get("friends", [])]
    text = "Your friends can use your plot, your locked chests and your signs.\n\n"
    text += "You have named %s." % (listed(names) or "nobody yet")
    player.show("friends", "Your friends", text, ["Add", "Remove"], field = "A player's name")

def change_friends(e):
    friend = world.player_named(e.text)
    friends = e.player.storage.get("friends", [])
    if not friend:
        refuse("Nobody of that name has played here. Type it as /who shows it.")
    if friend == e.player:
        refuse("That is you.")
    if e.button == 1 and friend.key not in friends:
        refuse("You have not named %s." % friend.name)
    if e.button == 1:
        friends.remove(friend.key)
    elif friend.key not in friends:
        friends.append(friend.key)
        friend.tell("%s has named you as a friend, so you can use their plot, locked chests and signs." % e.player.name)
    if len(friends) > MAX_FRIENDS:
        refuse("You have reached the limit of %d friends." % MAX_FRIENDS)
    e.player.storage.set("friends", friends)
    show_friends(e.player)

def add_friends():
    dialog("friends", change_friends)
