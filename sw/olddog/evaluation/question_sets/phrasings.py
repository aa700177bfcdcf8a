"""Phrasings that suit any table. A language model wrote them.

Of each list, the even-numbered ones are for tuning and the odd for reports. `terms` are the
inputs with their values, and `wanted` is the first output's name.
"""

PLAIN = (
    "What is the {wanted} for {terms}?",
    "Could you tell me the {wanted}? I have {terms}.",
    "{terms}. {wanted}?",
    "I need the {wanted}, given {terms}.",
    "Hi, I am asking about {terms}. What {wanted} applies?",
    "With {terms}, what would the {wanted} be?",
    "Please look up the {wanted}: {terms}",
    "Quick question about {terms}. Which {wanted} do I get? Thanks!",
)
TERM = ("{label} {value}", "{value} as the {label}", "{label}: {value}", "{label} = {value}")
YES = ("{label}: yes", "{label} = yes", "with {label}", "yes to {label}")
NO = ("{label}: no", "{label} = no", "without {label}", "no to {label}")
NO_FLAGS = ("no {label}", "no {label} at all", "{label}: none", "{label} = none")
DATE = ("{day} {month} {year}", "{month} {day}, {year}", "{day} {mon} {year}", "{mon} {day} {year}")
DENIAL = (
    "{term}, not {other}",
    "{term} rather than {other}",
    "{term} (not {other})",
    "{term} instead of {other}",
)
FLAG_DENIAL = (
    "{term} but not {other}",
    "{term} but no {other}",
    "{term}, no {other}",
    "{term}, without {other}",
)
FOLLOW_UP = (
    "And for {terms}?",
    "What about {terms}?",
    "Sorry, I meant {terms}.",
    "Same again, but with {terms}.",
)
DOUBLE = (
    "What is the {wanted} for {terms}? And what is it for {others}?",
    "I need the {wanted} for {terms}. I also need it for {others}.",
    "Two questions. First, {terms}. Second, {others}.",
    "Which {wanted} goes with {terms}? Which goes with {others}?",
)
OFFTOPIC = (
    "Thanks, that is all for today.",
    "Good afternoon! How are you?",
    "Can you tell me a joke?",
    "Who am I talking to?",
    "I forgot my password, can you help?",
    "Please write me a short poem.",
    "Who painted the Mona Lisa?",
    "Why is the sky blue?",
    "Your website keeps crashing.",
    "I would like to speak to a manager.",
    "Goodbye, and thank you for your help.",
    "Never mind, I will come back later.",
)
STRANGE_NAMES = ("Zorvania", "Quillet", "Brandolix", "Vexmoor", "Tarnwick", "Plimbury")
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
# Exact factors, written out so that no label rests on the product's own conversions.
OTHER_UNITS = {
    "kg": ("1000", "grams"),
    "g": ("0.001", "kg"),
    "mg": ("0.001", "grams"),
    "t": ("1000", "kg"),
    "lb": ("16", "ounces"),
    "oz": ("0.0625", "lb"),
    "km": ("1000", "metres"),
    "m": ("100", "cm"),
    "cm": ("10", "mm"),
    "mm": ("0.1", "cm"),
    "miles": ("1.609344", "km"),
    "ft": ("12", "inches"),
    "in": ("2.54", "cm"),
    "l": ("1000", "ml"),
    "ml": ("0.001", "litres"),
    "years": ("12", "months"),
    "weeks": ("7", "days"),
    "days": ("24", "hours"),
    "hours": ("60", "minutes"),
    "minutes": ("60", "seconds"),
    "kW": ("1000", "watts"),
    "kWh": ("1000", "Wh"),
}
