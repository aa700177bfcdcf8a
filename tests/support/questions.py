"""Messages to the bundled `shipping`, one for each outcome."""

ANSWERED = "How much is 5 lb 12 oz to Italy by standard?"
QUERY = "⟦country: IT; weight: 2.61; service: standard⟧ →"
NAMED_QUERY = QUERY.replace("⟦", "⟦shipping; ")
PRICE, EXPRESS_PRICE = "18.90", "33.80"
SENTENCE = f"A 2.61 kg parcel to IT by standard costs €{PRICE}."
EXPLAINED = f"{SENTENCE} I read “Italy” as IT and “5 lb 12 oz” as 2.61 kg."

BY_OUTCOME = {
    "answered": ANSWERED,
    "asked": "How much is a parcel to Italy by standard?",
    "listed": "How much is 2 kg to Spain?",
    "declined": "How much is 2 kg to Brazil by express?",
    "none": "Hello there",
}
ABOUT_A_ROOM = "What is the next room from Flyway with Missiles?"
