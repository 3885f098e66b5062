"""Sets."""

from differential.steps import Step, command, items_of, shape, unordered


def members(draw):
    if draw.chance(0.25):
        return draw.batch(lambda: draw.randint(-300, 300))
    return draw.batch(draw.member)


def keys(draw):
    return draw.many(lambda: draw.key("set"), 4)


@command(8)
def add(draw):
    return ["SADD", draw.key("set"), *members(draw)]


@command(4)
def remove(draw):
    return ["SREM", draw.key("set"), *members(draw)]


@command(2)
def move(draw):
    return ["SMOVE", draw.key("set"), draw.key("set"), draw.member()]


@command(3)
def ask(draw):
    key = draw.key("set")
    return draw.one(
        ["SCARD", key], ["SISMEMBER", key, draw.member()], ["SMISMEMBER", key, *members(draw)]
    )


@command()
def list_members(draw):
    return Step(["SMEMBERS", draw.key("set")], unordered)


@command()
def scan(draw):
    def page(reply):
        return (reply[0], unordered(reply[1])) if items_of(reply) else reply

    options = draw.maybe("MATCH", draw.one("m1*", "*0", "?"))
    options += draw.maybe(draw.one("NOVALUES", "TYPE", "COUNT"), chance=0.1)
    return Step(["SSCAN", draw.key("set"), 0, "COUNT", 100_000, *options], page, damageable=False)


@command(2)
def random_members(draw):
    count = draw.maybe(draw.one(draw.index(), draw.index(), "x", -(2**63)), chance=0.7)
    return Step(["SRANDMEMBER", draw.key("set"), *count], shape, damageable=False)


@command(2)
def pop(draw):
    key = draw.key("set")

    def mirror(reply):
        popped = items_of(reply)
        if popped is None:
            popped = [] if reply is None else [reply]
        return (["SREM", key, *popped], len(popped)) if popped else (["SPOP", key, *count], reply)

    count = draw.maybe(draw.one(0, 1, 2, 5, 5, 100, -1, "x"), chance=0.6)
    return Step(["SPOP", key, *count], mirror=mirror, damageable=False)


@command(3)
def combine(draw):
    return Step([draw.one("SINTER", "SUNION", "SDIFF"), *keys(draw)], unordered)


@command()
def store(draw):
    return [draw.one("SINTERSTORE", "SUNIONSTORE", "SDIFFSTORE"), draw.key("set"), *keys(draw)]


@command()
def count_common(draw):
    sets = keys(draw)
    return ["SINTERCARD", len(sets), *sets, *draw.maybe("LIMIT", draw.randint(-1, 9), chance=0.5)]
