# A sign. Only its builder and their friends write on it, because an undo does not bring a label back.

load("friends.star", "check_trusted")

def ask(e):
    check_trusted(e, "sign")
    e.player.show("sign", "Sign", "Everyone sees what you write. An empty line wipes the sign.", ["Write"], field = "Text")

def write(e):
    check_trusted(e, "sign")
    e.structure.label(e.text.strip())

def add_sign():
    on("interact", ask, structure = "homestead.sign")
    dialog("sign", write)
