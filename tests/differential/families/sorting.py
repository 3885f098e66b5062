"""SORT and SORT_RO, on keys of their own, since few other keys hold only numbers."""

from differential.steps import Step, command, shape

PATTERNS = ["weight:*", "row:*->f", "row:*->", "row:*", "*", "#", "nosort"]


def element(draw):
    if draw.chance(0.01):
        return draw.one("x", "", " 1", "nan", "1e999")
    return draw.one(draw.randrange(8), draw.randrange(8), draw.index() / 4, "-0", "inf", "+3")


def source(draw, kind):
    return f"sort-{kind}:{draw.randrange(2)}"


@command(3)
def fill(draw):
    elements = draw.batch(lambda: element(draw))
    scored = [word for member in elements for word in (draw.randrange(5), member)]
    return draw.one(
        ["RPUSH", source(draw, "list"), *elements],
        ["SADD", source(draw, "set"), *elements],
        ["ZADD", source(draw, "zset"), *scored],
    )


@command()
def clear(draw):
    return ["DEL", source(draw, draw.one("list", "set", "zset"))]


@command(2)
def weigh(draw):
    name, weight = draw.randrange(8), element(draw)
    return draw.one(["SET", f"weight:{name}", weight], ["HSET", f"row:{name}", "f", weight])


@command(8)
def sort(draw):
    kind = draw.one("list", "set", "zset")
    by = draw.maybe("BY", draw.choice(PATTERNS), chance=0.5)
    alpha = draw.maybe("ALPHA")
    store = draw.maybe("STORE", draw.one(source(draw, "list"), "weight:1"), chance=0.15)
    limit = draw.maybe("LIMIT", draw.index(), draw.one(draw.index(), draw.index(), "x"))
    gets = [["GET", draw.choice(PATTERNS)] for _ in range(draw.one(0, 0, 1, 2))]

    # Redis leaves open the order of an unsorted set, and that of equal alphabetic weights.
    unsorted = bool(by) and "*" not in by[1]
    tied = bool(by and alpha) and not unsorted and (kind != "list" or bool(limit))
    is_open = tied or (unsorted and kind == "set" and not store)
    if is_open:
        store, gets = [], []
    groups = [by, alpha, store, limit, draw.maybe(draw.one("ASC", "DESC"), chance=0.5), *gets]
    options = [word for group in draw.sample(groups, len(groups)) for word in group]
    key = "weight:1" if draw.chance(0.03) else source(draw, kind)
    words = [draw.one("SORT", "SORT", "SORT_RO"), key, *options]
    return Step(words, shape, damageable=False) if is_open else Step(words, damageable=not by)
