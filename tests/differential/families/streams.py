"""Streams. Ids are explicit, since the two clocks differ, and grow as the run goes on."""

from differential.steps import Step, command, items_of

HOUR_MS = 3_600_000
CLOCK_FIELDS = {b"idle", b"inactive", b"seen-time", b"active-time"}
# The nodes of Redis's radix tree are not imitated.
IGNORED_FIELDS = {b"radix-tree-nodes", b"radix-tree-keys"}


def timeless(reply):
    """Hides idle times and timestamps, but not whether there is one."""
    items = items_of(reply)
    if items is None:
        return reply
    items = list(items)
    if items and type(items[0]) is bytes and b"-" in items[0] and len(items) in (3, 4):
        at = len(items) - 2
        if type(items[at]) is int and type(items[-1]) is int:
            items[at] = items[at] < 0
    for at in range(0, len(items) - 1, 2):
        if type(items[at]) is bytes and items[at] in CLOCK_FIELDS:
            items[at + 1] = items[at + 1] < 0
        elif type(items[at]) is bytes and items[at] in IGNORED_FIELDS:
            items[at + 1] = None
    return getattr(reply, "marker", "*"), [timeless(item) for item in items]


def key(draw):
    return draw.key("stream") if draw.chance(0.25) else "stream:0"


def tick(draw, step=0):
    draw.stream_clock = getattr(draw, "stream_clock", 1) + step
    return draw.stream_clock


def some_id(draw):
    ms = max(0, tick(draw) + 1 - draw.randrange(draw.one(4, 12, 150)))
    return draw.one(ms, f"{ms}-0", f"{ms}-{draw.randrange(3)}")


def ids(draw):
    return draw.many(lambda: some_id(draw), draw.one(2, 12))


def counted_ids(draw):
    chosen = ids(draw)
    return ["IDS", len(chosen), *chosen]


def edge(draw, extreme):
    return draw.one(extreme, extreme, some_id(draw), f"({some_id(draw)}")


def group(draw):
    return draw.one("g0", "g0", "g0", "g1")


def consumer(draw):
    return draw.one("ann", "bob", "cy", "")


def refs(draw):
    return draw.maybe(draw.one("KEEPREF", "DELREF", "ACKED"), chance=0.6)


def count(draw):
    return draw.maybe("COUNT", draw.one(0, 1, 2, 5, 40), chance=0.6)


def min_idle(draw):
    return draw.one(0, 0, HOUR_MS)


def trimming(draw):
    """An approximate trim sees run boundaries, which differ after deletions; see capped()."""
    rule = draw.one(["MAXLEN", draw.one(0, 5, 150, 300, 300)], ["MINID", tick(draw) // 2])
    return [rule[0], *draw.maybe("="), rule[1], *draw.maybe("LIMIT", 5, chance=0.03), *refs(draw)]


@command(30)
def xadd(draw):
    ms = tick(draw, draw.one(0, 1, 1))
    fields = [word for _ in range(draw.randint(1, 3)) for word in (draw.member(), draw.value())]
    options = draw.maybe("NOMKSTREAM", chance=0.05) + draw.maybe(*trimming(draw), chance=0.02)
    new_id = draw.one(f"{ms}-*", f"{ms}-*", ms, f"{ms}-2")
    # Damage could leave a huge id, and with it a stream that takes no more.
    return Step(["XADD", key(draw), *options, new_id, *fields], damageable=draw.chance(0.05))


@command(25)
def capped(draw):
    """Small entries, and only trims that leave the last run alone."""
    rule = draw.one(["MAXLEN", "~", draw.one(120, 250)], ["MINID", "~", max(0, tick(draw) - 300)])
    rule += draw.maybe("LIMIT", draw.one(0, 50, 100)) + refs(draw)
    words = draw.one(
        ["XADD", "stream:capped", *draw.maybe(*rule, chance=0.05), f"{tick(draw)}-*", "n", 1],
        ["XTRIM", "stream:capped", *rule] if draw.chance(0.03) else ["XLEN", "stream:capped"],
    )
    if words[0] == "XLEN" and draw.chance(0.8):
        words = ["XADD", "stream:capped", f"{tick(draw)}-*", "n", 2]
    return Step(words, damageable=False)


@command(1)
def xtrim(draw):
    return ["XTRIM", key(draw), *trimming(draw)]


@command(5)
def xrange(draw):
    first, last = edge(draw, "-"), edge(draw, "+")
    return draw.one(
        ["XRANGE", key(draw), first, last, *count(draw)],
        ["XREVRANGE", key(draw), last, first, *count(draw)],
        ["XLEN", key(draw)],
    )


@command(4)
def xdel(draw):
    return draw.one(
        ["XDEL", key(draw), some_id(draw), some_id(draw)],
        ["XDELEX", key(draw), *refs(draw), *counted_ids(draw)],
        ["XACKDEL", key(draw), group(draw), *refs(draw), *counted_ids(draw)],
    )


@command(1)
def xsetid(draw):
    added = draw.maybe("ENTRIESADDED", draw.one(3, tick(draw), 3 * tick(draw)))
    words = ["XSETID", key(draw), some_id(draw), *added, *draw.maybe("MAXDELETEDID", some_id(draw))]
    return Step(words, damageable=draw.chance(0.3))


def sources(draw, *special):
    keys = draw.many(lambda: key(draw), draw.one(1, 3))
    return ["STREAMS", *keys, *(draw.one(0, some_id(draw), *special) for _ in keys)]


@command(3)
def xread(draw):
    return ["XREAD", *count(draw), *sources(draw, "$", "+")]


@command(10)
def xreadgroup(draw):
    # What CLAIM 0 takes first depends on which deliveries fell in the same millisecond.
    options = count(draw) + draw.maybe("NOACK", chance=0.1) + draw.maybe("CLAIM", HOUR_MS)
    words = ["XREADGROUP", "GROUP", group(draw), consumer(draw), *options]
    return Step(words + sources(draw, *">>>>>>"), timeless)


@command(4)
def xgroup(draw):
    position = [draw.one("$", 0, some_id(draw)), *draw.maybe("ENTRIESREAD", draw.index())]
    place = [key(draw), group(draw)]
    rare = draw.one(["DESTROY", *place], ["DELCONSUMER", *place, consumer(draw)])
    usual = draw.one(
        ["CREATE", *place, *position, *draw.maybe("MKSTREAM")],
        ["CREATE", *place, 0],
        ["SETID", *place, *position],
        ["CREATECONSUMER", *place, consumer(draw)],
    )
    return ["XGROUP", *(rare if draw.chance(0.15) else usual)]


@command(4)
def xack(draw):
    return ["XACK", key(draw), group(draw), *ids(draw)]


@command(3)
def xnack(draw):
    options = draw.maybe("RETRYCOUNT", draw.randrange(9)) + draw.maybe("FORCE")
    mode = draw.one("SILENT", "FAIL", "FATAL")
    return ["XNACK", key(draw), group(draw), mode, *counted_ids(draw), *options]


@command(4)
def xclaim(draw):
    options = [
        *draw.maybe("TIME", 1000 * draw.randrange(1, 10**6)),
        *draw.maybe("IDLE", draw.one(-5, 0), chance=0.1),
        *draw.maybe("RETRYCOUNT", draw.randint(-1, 9)),
        *draw.maybe("FORCE"),
        *draw.maybe("JUSTID"),
        *draw.maybe("LASTID", some_id(draw), chance=0.1),
    ]
    return ["XCLAIM", key(draw), group(draw), consumer(draw), min_idle(draw), *ids(draw), *options]


@command(3)
def xautoclaim(draw):
    words = ["XAUTOCLAIM", key(draw), group(draw), consumer(draw), min_idle(draw), edge(draw, "-")]
    return words + count(draw) + draw.maybe("JUSTID")


@command(4)
def xpending(draw):
    listing = [*draw.maybe("IDLE", HOUR_MS), edge(draw, "-"), edge(draw, "+"), draw.index()]
    listing += draw.maybe(consumer(draw))
    return Step(["XPENDING", key(draw), group(draw), *draw.maybe(*listing, chance=0.7)], timeless)


@command(6)
def xinfo(draw):
    words = draw.one(
        ["STREAM", key(draw), *draw.maybe("FULL", *count(draw), chance=0.5)],
        ["GROUPS", key(draw)],
        ["CONSUMERS", key(draw), group(draw)],
    )
    return Step(["XINFO", *words], timeless)
