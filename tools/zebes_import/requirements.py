"""The data set's requirements, as conditions on 22 flags. Every simplification is decided here."""

import math
from collections.abc import Callable
from typing import Any

from olddog_implants.errors import OlddogError

from .conditions import ALWAYS, NEVER, Condition, all_of, any_of, holding, lacking

Json = Any

# The data set's items and game flags that an address records.
TRACKED = {
    "Morph": "Morph Ball",
    "Missile": "Missiles",
    "Bombs": "Bombs",
    "ETank": "Energy Tank",
    "Charge": "Charge Beam",
    "Super": "Super Missiles",
    "Varia": "Varia Suit",
    "HiJump": "Hi-Jump Boots",
    "SpeedBooster": "Speed Booster",
    "Ice": "Ice Beam",
    "Wave": "Wave Beam",
    "PowerBomb": "Power Bombs",
    "Grapple": "Grapple Beam",
    "Gravity": "Gravity Suit",
    "SpaceJump": "Space Jump",
    "ScrewAttack": "Screw Attack",
    "f_DefeatedKraid": "Kraid",
    "f_DefeatedCrocomire": "Crocomire",
    "f_DefeatedPhantoon": "Phantoon",
    "f_DefeatedDraygon": "Draygon",
    "f_DefeatedRidley": "Ridley",
    "f_DefeatedMotherBrain": "Mother Brain",
    "f_ZebesSetAblaze": "Mother Brain",
}
_UNUSED_ITEMS = {"Spazer", "Plasma", "SpringBall", "XRayScope", "ReserveTank"}

TECHNIQUES = {
    "canBePatient",
    "canBombHorizontally",
    "canCarefulJump",
    "canConsecutiveWallJump",
    "canCrouchJump",
    "canDash",
    "canDisableEquipment",
    "canDodgeWhileShooting",
    "canDownGrab",
    "canEscapeEnemyGrab",
    "canHorizontalShinespark",
    "canIBJ",
    "canMidAirMorph",
    "canMidairShinespark",
    "canPlayInSand",
    "canPrepareForNextRoom",
    "canShinespark",
    "canSpeedyJump",
    "canStopOnADime",
    "canTrivialMidAirMorph",
    "canTrivialUseFrozenEnemies",
    "canTurnaroundAimCancel",
    "canTurnaroundSpinJump",
    "canUseEnemies",
    "canUseFrozenEnemies",
    "canUseGrapple",
    "canWallJump",
}
# Standing where the Golden Torizo cannot reach. Without it, the Screw Attack is out of reach too.
_NAMED_TRICKS = {"Safe Spot Kill"}

_MOST_SHOTS = 30  # what holding a kind of ammunition stands for
_BEARABLE_DAMAGE = 50  # with no Energy Tank
_MOST_DAMAGE = 700  # with Energy Tanks
_SHORTEST_RUNWAY = 28  # tiles in which the Speed Booster charges with no trick

_NO_COST = {
    "ammoDrain",
    "cycleFrames",
    "noBlueSuit",
    "noFlashSuit",
    "partialRefill",
    "refill",
    "resourceAtMost",
    "shineChargeFrames",
    "simpleCycleFrames",
}
# Glitched states, and whatever depends on exact amounts or on leaving the room.
_LEFT_OUT = {
    "autoReserveTrigger",
    "blueSuitShinecharge",
    "disableEquipment",
    "gainBlueSuit",
    "gainFlashSuit",
    "gravitylessAcidFrames",
    "gravitylessHeatFrames",
    "gravitylessLavaFrames",
    "haveBlueSuit",
    "itemCollectedAtNode",
    "itemNotCollectedAtNode",
    "resetRoom",
    "resourceConsumed",
    "resourceMaxCapacity",
    "resourceMissingAtMost",
    "speedBall",
    "suitlessHeatFrames",
    "useFlashSuit",
}
# Energy lost for each frame or hit, with no suit.
_HAZARDS = {
    "acidFrames": 1.5,
    "draygonElectricityFrames": 1,
    "electricityHits": 30,
    "hibashiHits": 30,
    "metroidFrames": 0.75,
    "samusEaterCycles": 16,
    "spikeHits": 60,
    "thornHits": 16,
}


class Requirements:
    """Names other than the tracked flags stand for what was done since entering the room."""

    def __init__(self, read: Callable[[str], Json]) -> None:
        groups = read("helpers.json")["helperCategories"]
        self._helpers = _by_name(helper for group in groups for helper in group["helpers"])
        techs = [tech for group in read("tech.json")["techCategories"] for tech in group["techs"]]
        for tech in techs:
            techs += tech.get("extensionTechs", [])
        self._techs = _by_name(techs)
        self._weapons = _by_name(read("weapons/main.json")["weapons"])
        enemies = read("enemies/main.json")["enemies"] + read("enemies/bosses/main.json")["enemies"]
        self._enemies = _by_name(enemies)

    def condition(self, requirement: Json) -> Condition:
        if isinstance(requirement, list):
            return all_of(map(self.condition, requirement))
        if isinstance(requirement, str):
            return self._named(requirement)
        ((kind, detail),) = requirement.items()
        if kind in _NO_COST:
            return ALWAYS
        if kind in _LEFT_OUT:
            return NEVER
        if kind in _HAZARDS:
            return _surviving(_HAZARDS[kind] * _amount(detail))
        return self._compound(kind, detail)

    def _named(self, name: str) -> Condition:
        if name in TRACKED or name.startswith("f_"):
            return holding(TRACKED.get(name, name))
        if name in self._helpers:
            return self.condition(self._helpers[name]["requires"])
        if name in TECHNIQUES:
            tech = self._techs[name]
            return self.condition(tech["techRequires"] + tech["otherRequires"])
        if name in ("free", "PowerBeam"):
            return ALWAYS
        if name == "never" or name in self._techs or name in _UNUSED_ITEMS:
            return NEVER
        raise OlddogError(f"the requirement {name!r} is unknown")

    def _compound(self, kind: str, detail: Json) -> Condition:
        match kind:
            case "and":
                return self.condition(detail)
            case "or":
                return any_of(map(self.condition, detail))
            case "not":
                # An event that no flag records may have happened on an earlier visit.
                return lacking(TRACKED[detail]) if detail in TRACKED else NEVER
            case "tech":
                return ALWAYS if detail in TECHNIQUES else NEVER
            case "notable":
                return ALWAYS if detail in _NAMED_TRICKS else NEVER
            case "obstaclesCleared":
                return holding(*detail)
            case "obstaclesNotCleared":
                return lacking(*detail)
            case "doorUnlockedAtNode":
                return holding(plain_door(detail))
            case "ammo":
                return _stocked(detail)
            case "resourceCapacity" | "resourceAvailable":
                return all_of(map(_stocked, detail))
            case "heatFrames" | "simpleHeatFrames" | "heatFramesWithEnergyDrops":
                return self.condition("h_heatProof")
            case "lavaFrames" | "lavaFramesWithEnergyDrops":
                frames = _amount(detail["frames"] if "Drops" in kind else detail)
                return any_of([self.condition("h_lavaProof"), _surviving(frames / 2)])
            case "canShineCharge" | "getBlueSpeed":
                long_enough = detail["usedTiles"] >= _SHORTEST_RUNWAY
                return self.condition("h_speedDash") if long_enough else NEVER
            case "shinespark":
                return self.condition(["canShinespark", "ETank"])
            case "enemyDamage":
                attack = _by_name(self._enemies[detail["enemy"]]["attacks"])[detail["type"]]
                return _surviving(attack["baseDamage"] * _amount(detail["hits"]))
            case "enemyKill":
                names = {name for group in detail["enemies"] for name in group}
                return all_of(self._killing(self._enemies[name], detail) for name in names)
            case "ridleyKill":
                return self.condition(["Charge", "ETank"])
        raise OlddogError(f"the requirement {kind!r} is unknown")

    def _killing(self, enemy: Json, fight: Json) -> Condition:
        usual = [name for name, weapon in self._weapons.items() if not weapon["situational"]]
        ways = []
        for name in set(fight.get("explicitWeapons", usual)) - {*fight.get("excludedWeapons", [])}:
            weapon = self._weapons[name]
            kinds = {name, *weapon["categories"]}
            factors = [m["value"] for m in enemy["damageMultipliers"] if m["weapon"] in kinds]
            damage = weapon["damage"] * math.prod(factors)
            unlimited = "shotRequires" not in weapon or name in fight.get("farmableAmmo", [])
            enough = unlimited or enemy["hp"] <= damage * _MOST_SHOTS
            if damage and enough and kinds.isdisjoint(enemy["invul"]):
                ways.append(self.condition(weapon["useRequires"]))
        return any_of(ways)


def plain_door(node: int) -> str:
    """The name that holds throughout a room for each door with no colour and no lock."""
    return f"plain door {node}"


def _by_name(entries: Json) -> dict[str, Json]:
    return {entry["name"]: entry for entry in entries}


def _amount(value: Json) -> float:
    """Only the retries of hard tricks are given as formulas."""
    return value if isinstance(value, int | float) else math.inf


def _surviving(damage: float) -> Condition:
    if damage <= _BEARABLE_DAMAGE:
        return ALWAYS
    return holding(TRACKED["ETank"]) if damage <= _MOST_DAMAGE else NEVER


def _stocked(resource: Json) -> Condition:
    kind, count = resource["type"], _amount(resource["count"])
    if kind in ("Energy", "RegularEnergy"):
        return _surviving(count)
    return holding(TRACKED[kind]) if kind in TRACKED and count <= _MOST_SHOTS else NEVER
