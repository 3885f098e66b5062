"""Places in sorted sets, crowded around a city, the date line, the poles and the origin."""

from differential.steps import Step, command

MAX_LATITUDE = 85.05112878
CROWDS = [(13.4, 52.5), (180, 0), (-180, -17), (40, 84.9), (-100, -84.9), (0, 0), (20, 70)]
METERS = {"m": 1, "km": 1000, "ft": 0.3048, "MI": 1609.34}


def key(draw):
    return draw.key("string") if draw.chance(0.02) else f"geo:{draw.randrange(3)}"


def point(draw):
    if draw.chance(0.002):
        return draw.one((181, 0), (0, 85.06), ("x", 1), ("inf", 1))
    longitude, latitude = draw.choice(CROWDS)
    spread = draw.one(0.001, 0.1, 3, 60)
    longitude = (longitude + draw.uniform(-spread, spread) + 180) % 360 - 180
    latitude = max(-MAX_LATITUDE, min(MAX_LATITUDE, latitude + draw.uniform(-spread, spread)))
    return (draw.one(180, -180) if draw.chance(0.005) else longitude), latitude


def size(draw, count):
    """`count` lengths and their unit."""
    unit = draw.choice(list(METERS))
    if draw.chance(0.03):
        return [*(draw.one(0, -1, "inf", "x", 1) for _ in range(count)), draw.one(unit, "yd")]
    return [*(10 ** draw.uniform(1, 7.6) / METERS[unit] for _ in range(count)), unit]


def order(draw):
    count = ["COUNT", draw.one(1, 3, 20, 0), *draw.maybe("ANY")]
    return [*draw.maybe(draw.one("ASC", "DESC"), chance=0.5), *draw.maybe(*count)]


def extras(draw, chance=0.4):
    return [name for name in ["WITHDIST", "WITHHASH", "WITHCOORD"] if draw.chance(chance)]


def area(draw):
    center = draw.one(["FROMMEMBER", draw.member()], *[["FROMLONLAT", *point(draw)]] * 3)
    return [*center, *draw.one(["BYRADIUS", *size(draw, 1)], ["BYBOX", *size(draw, 2)])]


def radius(draw, suffix):
    return draw.one(
        ["GEORADIUS" + suffix, key(draw), *point(draw), *size(draw, 1)],
        ["GEORADIUSBYMEMBER" + suffix, key(draw), draw.member(), *size(draw, 1)],
    )


@command(6)
def geoadd(draw):
    places = draw.batch(lambda: (*point(draw), draw.member()))
    flags = [flag for flag in ["NX", "XX", "CH"] if draw.chance(0.1)]
    words = ["GEOADD", key(draw), *flags, *(word for place in places for word in place)]
    # Damage could put two members on one spot, and COUNT orders those as it pleases.
    return Step(words, damageable=len(places) == 1)


@command(3)
def look_up(draw):
    return draw.one(
        [draw.one("GEOPOS", "GEOHASH"), key(draw), *draw.many(draw.member)],
        ["GEODIST", key(draw), draw.member(), draw.member(), *draw.maybe(draw.choice([*METERS]))],
    )


@command(10)
def search(draw):
    words = draw.one(["GEOSEARCH", key(draw), *area(draw)], radius(draw, draw.one("", "_RO")))
    return [*words, *order(draw), *extras(draw)]


@command(2)
def store(draw):
    words = draw.one(
        ["GEOSEARCHSTORE", "geo:found", key(draw), *area(draw), *draw.maybe("STOREDIST")],
        [*radius(draw, ""), draw.one("STORE", "STOREDIST"), "geo:found"],
    )
    return [*words, *order(draw), *extras(draw, 0.02)]


@command(2)
def read_stored(draw):
    return ["ZRANGE", "geo:found", 0, -1, "WITHSCORES"]
