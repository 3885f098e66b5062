"""Compares scoria with real Redis on random commands; see README.md beside this file."""

import collections
import importlib
import os
import signal
import unittest
from pathlib import Path

from differential.contents import contents
from differential.steps import Draw, Step
from support.resp import OK, Error, Status
from support.servers import Redis, Scoria, needs_redis

ALL_FAMILIES = sorted(path.stem for path in (Path(__file__).parent / "families").glob("*.py"))
FAMILIES = os.environ.get("FAMILIES", ",".join(ALL_FAMILIES)).split(",")
SEEDS = [int(seed) for seed in os.environ.get("SEEDS", "1,2").split(",")]
STEPS = int(os.environ.get("STEPS", "3000"))
# No small positive numbers, which could become deadlines that fall between the two servers.
JUNK = ["", "junk", "-1", "0", "1.5", "nan", " 1", 2**63 - 1, -(2**63), 10**20]


def sources_of(families):
    modules = [importlib.import_module(f"differential.families.{name}") for name in families]
    return [item for module in modules for item in vars(module).values() if hasattr(item, "weight")]


def damage(draw, words):
    at = draw.randint(1, len(words))
    return draw.one(
        words[:at],
        words + [draw.choice(JUNK)],
        words[:at] + [draw.choice(JUNK)] + words[at:][1:],
    )


def shown(value):
    text = repr(value)
    return text if len(text) < 700 else f"{text[:500]} ... {text[-200:]}"


class Run:
    """One seed's conversation with both servers."""

    def __init__(self, scoria, redis, sources, seed):
        self.servers = scoria, redis
        self.sources = sources
        self.weights = [source.weight for source in sources]
        self.draw = Draw(seed)
        self.protocol = 2 + seed % 2
        self.history = collections.deque(maxlen=12)
        self.connect()
        for client in self.scoria, self.redis:
            client("FLUSHALL")

    def connect(self):
        self.scoria, self.redis = (server.client(self.protocol) for server in self.servers)

    def next_step(self):
        step = self.draw.choices(self.sources, self.weights)[0](self.draw)
        step = step if isinstance(step, Step) else Step(step)
        if step.damageable and self.draw.chance(0.07):
            step.words = damage(self.draw, step.words)
        return step

    def expect(self, what, ours, theirs):
        if ours != theirs:
            before = "\n".join(f"  {shown(words)}" for words in self.history)
            raise AssertionError(
                f"after\n{before}\n{shown(what)} in RESP{self.protocol}\n"
                f"scoria: {shown(ours)}\nRedis:  {shown(theirs)}"
            )

    def send_both(self, step):
        self.scoria.send(*step.words)
        theirs = self.redis(*step.words)
        self.expect(step.words, step.view(self.scoria.read()), step.view(theirs))
        self.history.append(step.words)
        return theirs

    def single(self):
        step = self.next_step()
        if not step.mirror:
            self.send_both(step)
            return
        ours = self.scoria(*step.words)
        words, wanted = (step.words, ours) if isinstance(ours, Error) else step.mirror(ours)
        self.expect([step.words, "mirrored as", words], wanted, self.redis(*words))
        self.history.append(step.words)

    def transaction(self):
        steps = [step for step in self.draw.many(self.next_step, 8) if not step.mirror]
        self.send_both(Step(["MULTI"]))
        queued = [step for step in steps if self.send_both(Step(step.words)) == Status("QUEUED")]
        ours, theirs = self.scoria("EXEC"), self.redis("EXEC")
        if type(ours) is not list or type(theirs) is not list or len(ours) != len(theirs):
            self.expect("EXEC", ours, theirs)
            return
        for step, our_item, their_item in zip(queued, ours, theirs):
            self.expect(["inside EXEC", step.words], step.view(our_item), step.view(their_item))
        self.history.append(["EXEC"])

    def disturb(self):
        how = self.draw.one("FLUSH", "COMPACT", signal.SIGTERM, signal.SIGKILL)
        self.history.append(how)
        if isinstance(how, str):
            self.expect(how, self.scoria("DEBUG", how), OK)
        else:
            self.servers[0].restart(how)
            self.connect()

    def play(self, steps):
        for number in range(1, steps + 1):
            if number % 500 == 0:
                self.disturb()
            self.transaction() if self.draw.chance(0.05) else self.single()
        ours, theirs = (contents(server.client()) for server in self.servers)
        for place in sorted(ours.keys() | theirs.keys()):
            self.expect(["at the end", place], ours.get(place), theirs.get(place))


@needs_redis
class DifferentialTest(unittest.TestCase):
    def compare(self, families, steps):
        with Scoria("--fsync", "everysec", "--memory", "32mb") as scoria, Redis() as redis:
            for seed in SEEDS:
                with self.subTest(families=families, seed=seed):
                    Run(scoria, redis, sources_of(families), seed).play(steps)

    def test_each_family_alone(self):
        for family in FAMILIES:
            self.compare([family], STEPS)

    @unittest.skipIf(len(FAMILIES) < 2, "only one family was asked for")
    def test_all_families_together(self):
        self.compare(FAMILIES, 3 * STEPS)


if __name__ == "__main__":
    unittest.main()
