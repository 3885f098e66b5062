"""Scripts and functions: conversions in both directions, errors, and the bundled libraries."""

from differential.steps import Step, command

SCALARS = ["1", "-7", "2.5", "0.1", "2^40", "-2^53", "300", "'text'", "''", "true", "false"]
REPLY_TABLES = ["{ok='fine'}", "{err='MINE no'}", "{double=0.25}", "{big_number='99'}", "{}"]
# Maps have one entry, since the order of a table is Lua's own.
WRAPPERS = ["{%s}", "{1, %s, 3}", "{map={k=%s}}", "{set={k=%s}}", "{k=%s}"]


def lua_value(draw):
    value = draw.choice(SCALARS + REPLY_TABLES)
    while draw.chance(0.4):
        value = draw.choice(WRAPPERS) % value
    return value


def data_command(draw):
    return draw.one(
        ["GET", draw.key("string")],
        ["SET", draw.key("string"), draw.value()],
        ["INCRBY", draw.key("string"), draw.value()],
        ["MGET", draw.key(), draw.key()],
        ["RPUSH", draw.key("list"), draw.member()],
        ["LPOP", draw.key("list"), 2],
        ["ZADD", draw.key("zset"), draw.randint(-9, 9) / 4, draw.member()],
        ["ZRANGE", draw.key("zset"), 0, 2, "WITHSCORES"],
        ["HMGET", draw.key("hash"), draw.member()],
        ["TYPE", draw.key()],
        ["DEL", draw.key()],
        ["GET"],
        ["WATCH", draw.key()],
        ["NOPE"],
    )


def calling(draw, arguments):
    call = f"redis.{draw.one('call', 'pcall')}(unpack({arguments}))"
    ending = draw.one("return %s", "return {%s}", "return type(%s)", "%s error('late')")
    return draw.one("", "", "redis.setresp(3) ") + ending % call


@command(6)
def run_command(draw):
    shebang = draw.one("", "", "", "#!lua\n", "#!lua flags=no-writes\n")
    source = shebang + calling(draw, "ARGV")
    words = [draw.one("EVAL", "EVAL", "EVAL_RO"), source, 0, *data_command(draw)]
    # Damage could make a command whose reply has no fixed order.
    return Step(words, damageable=False)


@command(3)
def convert(draw):
    use = draw.one(
        "return %s",
        "redis.setresp(3) return %s",
        "error(%s)",
        "return {pcall(error, %s)}",
        "return redis.call('echo', %s)",
        "return cjson.encode(%s)",
        "return cjson.decode(cjson.encode(%s))",
        "return cmsgpack.pack(%s)",
        "return cmsgpack.unpack(cmsgpack.pack(%s))",
    )
    return ["EVAL", use % lua_value(draw), 0]


@command(2)
def structures(draw):
    options = ["b", "B", "h", "H", "i", "I3", "l", "f", "d", "x", "c2", "s", "<", ">", "!4", "q"]
    layout = "".join(draw.many(lambda: draw.choice(options), 4))
    values = ", ".join(str(draw.randint(-300, 70000)) for _ in range(4))
    source = draw.one(
        f"return struct.pack(ARGV[1], {values})",
        f"return {{struct.unpack(ARGV[1], struct.pack(ARGV[1], {values}))}}",
        "return struct.size(ARGV[1])",
    )
    return ["EVAL", source, 0, layout]


@command()
def change_library(draw):
    flags = draw.one("", "'no-writes'", "'odd'")
    name = f"f{draw.randrange(3)}"
    source = (
        f"#!lua name=lib_{name}\n"
        f"redis.register_function{{function_name='{name}', flags={{{flags}}},"
        f" callback=function(keys, args) {calling(draw, 'args')} end}}"
    )
    return draw.one(
        ["FUNCTION", "LOAD", *draw.maybe("REPLACE", chance=0.7), source],
        ["FUNCTION", "LOAD", "REPLACE", source],
        ["FUNCTION", "DELETE", f"lib_{name}"],
        ["FUNCTION", "LIST", "LIBRARYNAME", f"lib_{name}", *draw.maybe("WITHCODE")],
    )


@command(3)
def call_function(draw):
    words = [draw.one("FCALL", "FCALL_RO"), f"f{draw.randrange(3)}", 0, *data_command(draw)]
    return Step(words, damageable=False)
