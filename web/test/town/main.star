# The pack of scripts.test.js and of the message vectors. In a command's text, | stands for a new line.

def open_door(e):
    e.structure.become("town.open_door")
    e.structure.label("Come in")

def close_door(e):
    e.structure.become("town.door")
    e.structure.label("")

def step_on_plate(e):
    e.player.give("stone", 2)
    e.player.tell("Click.")

def fire_kiln(e):
    e.structure.take("wood", 1)
    e.player.give("stone", 2)

def ask(e):
    e.player.show("password", "Password", "Who goes there?", ["Say it", "Pay 5 wood"], field="The word")

def check_password(e):
    if e.button == 1:
        e.player.take("wood", 5)
    elif e.text != "swordfish":
        refuse("That is not the word.")
    e.player.show("password", "<b>Welcome</b>", "<i>In you go.</i>\n" * 40, ["W" * 200] + ["Thanks"] * 11)

def note(e):
    e.player.note(e.text.replace("|", "\n"))

def label(e):
    for kiln in world.structures("town.kiln"):
        kiln.label(e.text.replace("|", "\n"))

def jump(e):
    x, y = e.text.split(" ")
    e.player.teleport(int(x), int(y))

def gift(e):
    for player in world.players():
        player.give("wood", int(e.text))
    print("<b>Everyone</b> got " + e.text)

def fail_always(e):
    fail("on purpose")

on("interact", open_door, structure="town.door")
on("interact", close_door, structure="town.open_door")
on("interact", step_on_plate, structure="town.plate")
on("interact", fire_kiln, structure="town.kiln")
guard("discard", lambda e: "No littering.")
dialog("password", check_password)
command("ask", ask, help="Knock")
command("note", note, help="Write a note")
command("label", label, help="Label the kilns")
command("jump", jump, help="Go to a tile")
command("fail", fail_always, help="Fail")
command("gift", gift, help="Give everyone wood", operator=True)
