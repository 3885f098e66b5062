"""Hashes, and the deadlines of their fields."""

from differential.contents import deadline
from differential.steps import Step, command, items_of, shape, unordered, unordered_pairs


def pairs(draw):
    return [word for field in draw.batch(draw.member) for word in (field, draw.value())]


def fields(draw):
    names = draw.batch(draw.member)
    return ["FIELDS", len(names), *names]


def in_any_order(draw, *groups):
    return [word for group in draw.sample(groups, len(groups)) for word in group]


def expiry(draw, keyword):
    if draw.chance(0.1):
        return [draw.one("EX", "PXAT"), *draw.maybe(draw.one(0, -1, "x", 2**46), chance=0.8)]
    return draw.one([], [keyword], draw.expiry(), draw.expiry())


@command(8)
def set_fields(draw):
    return [draw.one("HSET", "HSET", "HMSET"), draw.key("hash"), *pairs(draw)]


@command()
def set_if_missing(draw):
    return ["HSETNX", draw.key("hash"), draw.member(), draw.value()]


@command(4)
def several_fields(draw):
    return [draw.one("HDEL", "HDEL", "HMGET"), draw.key("hash"), *draw.batch(draw.member)]


@command(3)
def one_field(draw):
    return [draw.one("HGET", "HEXISTS", "HSTRLEN"), draw.key("hash"), draw.member()]


@command(3)
def increment(draw):
    name, amount = draw.one(
        ("HINCRBY", draw.one(1, -7, 2**63 - 1)),
        ("HINCRBYFLOAT", draw.one(0.1, -2.5, "1e3", "inf", "1e4932")),
    )
    return [name, draw.key("hash"), draw.member(), amount]


@command(2)
def whole_hash(draw):
    key = draw.key("hash")
    return draw.one(
        ["HLEN", key],
        Step(["HGETALL", key], unordered_pairs),
        Step([draw.one("HKEYS", "HVALS"), key], unordered),
    )


@command()
def scan(draw):
    no_values = draw.maybe("NOVALUES")

    def page(reply):
        return (reply[0], unordered(reply[1], 2 - len(no_values))) if items_of(reply) else reply

    options = no_values + draw.maybe("MATCH", draw.one("m1*", "*0", "?"))
    options += draw.maybe("COUNT", draw.one(0, "x"), chance=0.1)
    return Step(["HSCAN", draw.key("hash"), 0, "COUNT", 100_000, *options], page, damageable=False)


@command(2)
def random_fields(draw):
    count = draw.one(draw.index(), draw.index(), "x", 2**62)
    options = draw.maybe(count, *draw.maybe(draw.one("WITHVALUES", "x"), chance=0.6), chance=0.8)
    return Step(["HRANDFIELD", draw.key("hash"), *options], shape, damageable=False)


@command(4)
def expire_at(draw):
    millis = draw.deadline_ms()
    name, time = draw.one(("HPEXPIREAT", millis), ("HEXPIREAT", millis // 1000))
    flags = [[draw.one("NX", "XX", "GT", "lt")] for _ in range(draw.one(0, 0, 1, 1, 2))]
    return [name, draw.key("hash"), time, *in_any_order(draw, fields(draw), *flags)]


@command()
def expire(draw):
    time = draw.one(10**8, 10**8, 0, -5, 2**46 - 1)
    return [draw.one("HEXPIRE", "HPEXPIRE"), draw.key("hash"), time, *fields(draw)]


@command(2)
def time_left(draw):
    name = draw.one("HTTL", "HPTTL", "HEXPIRETIME", "HPEXPIRETIME")
    scale = 1000 if name == "HEXPIRETIME" else 1

    def deadlines(reply):
        return [deadline(time * scale) for time in reply] if type(reply) is list else reply

    return Step([name, draw.key("hash"), *fields(draw)], shape if "TTL" in name else deadlines)


@command(2)
def persist_or_take(draw):
    return [draw.one("HPERSIST", "HGETDEL"), draw.key("hash"), *fields(draw)]


@command(2)
def get_and_expire(draw):
    options = [expiry(draw, "PERSIST") for _ in range(draw.one(1, 1, 1, 2))]
    return ["HGETEX", draw.key("hash"), *in_any_order(draw, fields(draw), *options)]


@command(3)
def set_and_expire(draw):
    words = pairs(draw)
    options = [expiry(draw, "KEEPTTL") for _ in range(draw.one(1, 1, 1, 2))]
    options += [draw.maybe("FNX", chance=0.2), draw.maybe("FXX", chance=0.2)]
    named = ["FIELDS", len(words) // 2, *words]
    return ["HSETEX", draw.key("hash"), *in_any_order(draw, named, *options)]
