# A door. An open one is a kind of its own, which is not solid.

OPEN_SECS = 4

def open_door(e):
    e.structure.become("homestead.door_open")
    e.structure.after(OPEN_SECS, "shut")

def shut_door(e):
    # While someone stands in the door, this is refused, and the timer runs again.
    e.structure.become("homestead.door")

def add_door():
    on("interact", open_door, structure = "homestead.door")
    timer("shut", shut_door)
