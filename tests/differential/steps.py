"""What the families of the differential test are written with."""

import random
from dataclasses import dataclass
from typing import Callable, Optional

from support.resp import Aggregate, Error

FAR_MS = 4_000_000_000_000
TYPES = ["string", "list", "set", "zset", "hash", "stream"]


def exact(reply):
    return reply


def items_of(reply):
    """The items of an array, set or map, or None for any other reply."""
    return reply.items if isinstance(reply, Aggregate) else reply if type(reply) is list else None


def unordered(reply, width=1):
    """Ignores the order of the top-level items, taken `width` at a time."""
    items = items_of(reply)
    if items is None:
        return reply
    groups = sorted(repr(items[at:][:width]) for at in range(0, len(items), width))
    return getattr(reply, "marker", "*"), groups


def unordered_pairs(reply):
    return unordered(reply, 2)


def shape(reply):
    """For replies that are random or depend on the time: only errors, kinds and sizes count."""
    items = items_of(reply)
    if items is not None:
        return getattr(reply, "marker", "*"), [shape(item) for item in items]
    negative = type(reply) is int and reply < 0
    return reply if negative or isinstance(reply, Error) else type(reply).__name__


@dataclass
class Step:
    words: list
    # Applied to both replies before they are compared.
    view: Callable = exact
    # For a write with a random outcome, such as SPOP: turns scoria's reply into a command that
    # does the same to Redis, and the reply that Redis must give. Errors are compared as usual.
    mirror: Optional[Callable] = None
    # Whether the runner may damage the command.
    damageable: bool = True


def command(weight=1):
    """Marks a function of a family as a source of commands."""

    def mark(function):
        function.weight = weight
        return function

    return mark


class Draw(random.Random):
    def chance(self, probability):
        return self.random() < probability

    def one(self, *choices):
        return self.choice(choices)

    def maybe(self, *words, chance=0.3):
        """`words` or nothing, to be spliced in with *."""
        return list(words) if self.chance(chance) else []

    def many(self, make, most=3):
        return [make() for _ in range(self.randint(1, most))]

    def batch(self, make):
        """Mostly a few, and now and then enough to spread a packed collection."""
        return self.many(make, 400 if self.chance(0.03) else 4)

    def key(self, kind=None):
        """One of a few keys that mostly hold `kind`."""
        if kind is None or self.chance(0.03):
            kind = self.choice(TYPES)
        return f"{kind}:{self.randrange(4)}"

    def member(self):
        if self.chance(0.03):
            return self.one("", b"\x00", b"\xff\xfe", "long" * self.one(20, 700))
        number = self.randrange(self.one(8, 600))
        return number if self.chance(0.3) else f"m{number}"

    def value(self):
        if self.chance(0.04):
            return self.randbytes(self.one(100, 1500, 20_000, 70_000))
        return self.one(self.member(), self.randint(-50, 50), self.randint(-500, 500) / 8)

    def index(self):
        return self.randint(-6, 6) if self.chance(0.6) else self.randint(-500, 500)

    def deadline_ms(self):
        """Far away, or now and then long past."""
        return 1000 if self.chance(0.1) else FAR_MS + self.randrange(5000)

    def expiry(self):
        """EX, PX, EXAT or PXAT, with a time that the two servers' clocks agree on."""
        deadline = self.deadline_ms()
        return self.one(
            ["PXAT", deadline], ["EXAT", deadline // 1000], ["EX", 10**6], ["PX", 10**9]
        )
