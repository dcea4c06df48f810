# The top level runs once, when the pack loads. It names the handlers that run during play.

# The type comment tells an editor what e is.
def count_charms(e):  # type: (Event) -> None
    if e.item_id == "PREFIX.charm":
        made = e.player.storage.get("charms", 0) + e.count
        e.player.storage.set("charms", made)
        e.player.tell("Charms that you have made: %d" % made)

on("crafted", count_charms)
