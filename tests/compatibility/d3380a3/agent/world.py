"""The callable of guide.toml. The caver's place is live word 0."""

from olddog.agent import Action, Rejected


def walk(action: Action) -> str:
    socket = action.socket
    here = socket.live[0]
    there = socket.implants[0].lookup(here) & 0xFF000000
    room = {10: "Parlor", 25: "Flyway", 26: "Bomb Torizo"}[there >> 24]
    action.memory["trail"] += f" > {room}"
    action.memory["key"] = action.key
    socket.write_live(0, there | here & 0xFFFFFF)
    if f"next: {room};" not in action.output:
        raise Rejected("That is another room's advice.")
    return "arrived" if room in action.goal else "on the way"
