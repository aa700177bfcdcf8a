"""A device and the Python model, given the same random conversations and compared throughout."""

import random

from olddog_hw.language.mounts import Mount, Mounts
from olddog_hw.language.settings import Settings
from olddog_hw.language.syntax import ASCII_SPELLING
from olddog_sim.reference.device import ModelDevice
from tests.support import texts
from tests.support.benches.running import Bins
from tests.support.oracles.trials import ANSWERED, RELATIONS, outcome
from tests.support.sockets import odd, pairs, tutorial, wide

TRIALS_AN_EPISODE = 12
MOST_EPISODES = 200


def random_mounts():
    window = Mount(pairs(), 0x09000000)
    choices = [[Mount(tutorial()), window], [Mount(odd()), window], [window, Mount(odd(), 0)]]
    # With no bank, an address can have nothing behind it.
    return random.choice([*choices, [window], [window, Mount(wide())]])


class Lockstep:
    def __init__(self, device, trials):
        self._devices = device, ModelDevice()
        self._trials = trials
        self._ascii = False
        in_ascii = [(each.name, "in ASCII") for each in trials if each in RELATIONS]
        self.bins = Bins([(each.name, end) for each in trials for end in each.outcomes] + in_ascii)

    def both(self, method, *arguments):
        found, expected = (getattr(device, method)(*arguments) for device in self._devices)
        assert found == expected, f"{method}{arguments}: {found}, but the model gives {expected}"
        return found

    def say(self, data):
        """Gives the last text that was forced."""
        forced = b""
        for rest in texts.cut(random, data) if random.random() < 0.3 else [data]:
            while rest:
                print(rest)
                self.both("submit", rest)
                reply = self.both("collect")
                rest, forced = rest[reply.taken :], reply.forced or forced
        return forced

    def run(self, episodes, before_trial=lambda: None):
        """At least so many episodes, and then more for as long as a bin is empty."""
        for episode in range(MOST_EPISODES):
            if episode >= episodes and not self.bins.empty:
                break
            mounts = random_mounts()
            self.both("load", Mounts(mounts))
            self.episode([mount.implant for mount in mounts], before_trial)
            if episode % 10 == 0:
                self._save_and_restore()
        self.bins.check()

    def episode(self, implants, before_trial=lambda: None):
        self._ascii = random.random() < 0.3
        self._configure()
        self.both("write_live", random.choice([{}, {0: 0x79000001, 255: 7}, {0: 0x3B123456}]))
        for _ in range(TRIALS_AN_EPISODE):
            before_trial()
            self._try(self._choose(), implants)
        self.say(texts.damaged(random, texts.relation(random, implants[0])))
        if not any(implant.schema.is_wide for implant in implants):
            self.both("read", texts.word(random))

    def _choose(self):
        wanted = {name for name, _ in self.bins.empty}
        return random.choice([each for each in self._trials if each.name in wanted] or self._trials)

    def _try(self, trial, implants):
        text = trial.text([*implants, tutorial()])
        if self._ascii:
            text = text.translate(str.maketrans(ASCII_SPELLING))
        if forced := self.say(text.encode()):
            self.bins.hit((trial.name, outcome(forced)))
            if self._ascii and outcome(forced) == ANSWERED:
                self.bins.hit((trial.name, "in ASCII"))
        self.both("end_reply")

    def _save_and_restore(self):
        """In the middle of a bracket, with another conversation in between."""
        self.say("\nset 5 r7\nback:\n⟦sta".encode())
        saved = [device.save() for device in self._devices]
        self.both("reset")
        self.both("configure", Settings(ascii=self._ascii))
        self.say(texts.noise(random))
        self._configure()
        for device, conversation in zip(self._devices, saved, strict=True):
            device.restore(conversation)
        assert self.say("te⟧ →\nget r7\n".encode())
        self.both("registers")

    def _configure(self):
        self.both("configure", Settings(microcode=True, ascii=self._ascii, limit=100))
