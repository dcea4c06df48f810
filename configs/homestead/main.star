# The built-in pack. Each file is one part of the game, and uses only the API that any pack has.

load("beacon.star", "add_beacon")
load("chat.star", "add_chat")
load("claims.star", "add_claims")
load("door.star", "add_door")
load("friends.star", "add_friends")
load("garden.star", "add_garden")
load("kiln.star", "add_kiln")
load("locks.star", "add_locks")
load("logbook.star", "add_logbook")
load("shore.star", "add_shore")
load("sign.star", "add_sign")
load("trader.star", "add_trader")

add_door()
add_sign()
add_friends()
add_locks()
add_claims()

add_garden()
add_kiln()
add_shore()

add_logbook()
add_beacon()
add_trader()
add_chat()
