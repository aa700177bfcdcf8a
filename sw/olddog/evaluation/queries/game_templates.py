"""Templates for questions about a room and items. A language model wrote them.

The prompt is tuned on the even-numbered templates and names of each list, and measured on the odd.

`room` is asked about and `elsewhere` is not. `has` are held and `lacks` is not; `gets` is supposed
to be added to them, and `loses`, one of them, to be taken away. `strange` is an unlisted item.
"""

SPLITS = ("tune", "report")

PLAIN = (
    "I'm in {room} with {has}. Where should I go?",
    "I am standing in {room} and I have {has}. Which room is next?",
    "Carrying {has}, just walked into {room}. Where to?",
    "With {has} in my pocket, where do I head from {room}?",
    "Where do I go from {room}? My inventory is {has}.",
    "Which way from {room} if my gear is {has}?",
    "Location: {room}. Inventory: {has}. Next room?",
    "{room}, holding {has}. Next?",
    "My friend has {has} and is lost in {room}. Where should she go?",
    "A player who owns {has} enters {room}. What room should he visit after that?",
    "So far I've picked up {has}. Right now I'm at {room}. Where now?",
    "Hi! I collected {has} and made it to {room}. Could you tell me where to go?",
    "What comes after {room}? I'm empty-handed.",
    "I just started, and I'm at {room} with an empty inventory. Where do I go?",
    "Help, I can't find my way out of {room}. I've got {has}. Which room do I need?",
    "Been wandering around {room} for ages with {has}. Point me to the next room, please.",
)
NEGATION = (
    "I'm in {room} with {has} but no {lacks}. Where should I go?",
    "I'm at {room}. I have {has}, but I don't have {lacks}. Which room is next?",
    "I haven't found {lacks} yet, only {has}. Where do I go from {room}?",
    "Still missing {lacks}, though I do have {has}. Where to from {room}?",
    "Where do I go from {room} without {lacks}? I have no items at all.",
    "I'm in {room} and never got {lacks}, or anything else. Where next?",
    "In {room}, carrying {has}. I lack {lacks}. Where next?",
    "Where should I head from {room} with {has} and without {lacks}?",
    "I'm not in {elsewhere}, I'm in {room}. I have {has}. Where to?",
    "I'm in {room}, not {elsewhere}, and I carry {has}. Which way?",
    "I didn't pick up {lacks}. I did get {has}. What's after {room}?",
    "No {lacks} so far, just {has}. I'm standing in {room}. Where do I go?",
)
HYPOTHETICAL = (
    "I'm in {room} with {has}. Where would I go if I also had {gets}?",
    "I have {has} and I'm at {room}. Suppose I found {gets} as well: which room would be next?",
    "Imagine I were in {room} with {has}. Where would I go?",
    "If I ever reached {room} carrying {has}, where should I head?",
    "I'm in {room} with nothing. What if I had {gets}? Where would I go then?",
    "Right now I have no items. Say I got {gets}: where would I go from {room}?",
    "I'm in {elsewhere} with {has}. If I were in {room} instead, where would I go?",
    "I carry {has} and stand in {elsewhere}. What would the next room be from {room}, though?",
    "I have {has} in {room}. Where would I go if I lost {loses}?",
    "I'm at {room} with {has}. Supposing I had never found {loses}, which room would be next?",
    "Assuming I add {gets} to my {has}, what follows {room}?",
    "Once I get {gets} on top of {has}, where will I go from {room}?",
)
UNLISTED_ITEM = (
    "I'm in {room} with the {strange}. Where should I go?",
    "I am at {room} and my only item is the {strange}. Which room is next?",
    "Where does the {strange} let me go from {room}?",
    "Now that I own the {strange}, where do I head from {room}?",
)
STRANGE_ROOMS = (
    *("Crystal Cavern", "Sunken Library", "Hyrule Castle", "Mushroom Kingdom", "Boiler Room"),
    *("Engine Room", "Paris", "Narnia", "Dragon's Lair", "Wizard's Tower", "Frozen Lake"),
    *("Haunted Attic", "Kitchen", "Observatory", "Blue Corridor", "Silver Shaft"),
)
STRANGE_ITEMS = ("Jetpack", "Hookshot", "Master Sword", "Magic Wand", "Laser Beam", "Rocket Boots")
