"""A client that writes keys of its own until the server dies, and knows what they may then hold.

A step is a list of commands that take effect together. The keys have to be as they were after some
step, no earlier than the last one acknowledged.
"""

import copy
import random

from support.resp import Error, encode

SCRIPT = """
local at = 1
while ARGV[at] do
  redis.call(unpack(ARGV, at + 1, at + ARGV[at]))
  at = at + ARGV[at] + 1
end"""


def as_dict(items):
    return dict(zip(items[::2], items[1::2]))


# For each key: the command that reads it, and how its reply becomes the model's value.
READERS = {
    "steps": (["GET"], int),
    "text": (["GET"], bytes),
    "large": (["GET"], bytes),
    "rescued": (["GET"], bytes),
    "doomed": (["GET"], bytes),
    "list": (["LRANGE", 0, -1], list),
    "copy": (["LRANGE", 0, -1], list),
    "hash": (["HGETALL"], as_dict),
    "set": (["SMEMBERS"], set),
    "zset": (["ZRANGE", 0, -1, "WITHSCORES"], as_dict),
    "stream": (["XRANGE", "-", "+"], lambda entries: [fields[1] for _, fields in entries]),
}


def apply(model, command):
    match command:
        case [_, "brief", *_]:
            pass  # it gives the sweeper work, and what it holds depends on the clock
        case ["SET", key, value, *_]:
            model[key] = value
        case ["APPEND", key, value]:
            model[key] = model.get(key, b"") + value
        case ["INCR", key]:
            model[key] = model.get(key, 0) + 1
        case ["RPUSH", key, *values]:
            model.setdefault(key, []).extend(values)
        case ["LTRIM", key, start, -1] if key in model:
            model[key] = model[key][start:]
        case ["XADD", key, "MAXLEN", most, "*", _, value]:
            model[key] = [*model.get(key, []), value][-most:]
        case ["HSET", key, field, value] | ["ZADD", key, value, field]:
            model.setdefault(key, {})[field] = value
        case ["SADD", key, *members]:
            model.setdefault(key, set()).update(members)
        case ["HDEL" | "ZREM", key, field] if key in model:
            model[key].pop(field, None)
            if not model[key]:
                del model[key]
        case ["COPY", key, target, "REPLACE"] if key in model:
            model[target] = copy.copy(model[key])
        case ["DEL", key] | ["PEXPIRE", key, 1]:
            model.pop(key, None)


class Writer:
    def __init__(self, number):
        self.prefix = f"{number}:"
        self.random = random.Random(number)
        self.model = {}
        self.sent = []
        self.acknowledged = 0

    def draw(self):
        below = self.random.randrange
        name, score = b"%d" % below(300), b"%d" % below(1000)
        value = self.random.randbytes(1 + below(80))
        common = [
            [["APPEND", "text", value]],
            [["RPUSH", "list", value, name], ["LTRIM", "list", -200, -1]],
            [["HSET", "hash", name, value]],
            [["HDEL", "hash", name]],
            [["SADD", "set", name, score]],
            [["ZADD", "zset", score, name]],
            [["ZADD", "zset", score, name], ["ZREM", "zset", score]],
            [["XADD", "stream", "MAXLEN", 100, "*", "field", value]],
            [["SET", "rescued", value, "PX", 2], ["PERSIST", "rescued"]],
            [["SET", "doomed", value], ["PEXPIRE", "doomed", 1]],
            [
                ["HSET", "brief", name, value],
                ["HPEXPIRE", "brief", 1 + below(300), "FIELDS", 1, name],
            ],
        ]
        rare = [
            [["SET", "large", value * below(1, 4000)]],
            [["SET", "text", value]],
            [["COPY", "list", "copy", "REPLACE"]],
            [["DEL", self.random.choice(["copy", "set", "large"])]],
        ]
        return self.random.choice(common if below(12) else rare)

    def draw_step(self):
        """Returns a step and its requests. Each transaction also counts itself in two places."""
        step = [command for _ in range(self.random.choice([1, 1, 3])) for command in self.draw()]
        if len(step) == 1:
            return step, [self.on_wire(step[0])]
        step.insert(0, ["INCR", "steps"])
        commands = [*map(self.on_wire, step), ["INCR", "transactions"]]
        if self.random.randrange(4):
            return step, [["MULTI"], *commands, ["EXEC"]]
        return step, [["EVAL", SCRIPT, 0, *(w for words in commands for w in (len(words), *words))]]

    def on_wire(self, command):
        keys = 3 if command[0] == "COPY" else 2
        return [command[0], *(self.prefix + key for key in command[1:keys]), *command[keys:]]

    def write_until_closed(self, client):
        try:
            while True:
                steps = [self.draw_step() for _ in range(self.random.choice([1, 4, 20]))]
                self.sent += [step for step, _ in steps]
                client.socket.sendall(b"".join(encode(w) for _, each in steps for w in each))
                for _, requests in steps:
                    replies = [client.read() for _ in requests]
                    assert "Error(text=" not in repr(replies), replies
                    self.acknowledged += 1
        except ConnectionError:
            pass

    def read_back(self, client):
        commands = [[name, self.prefix + key, *rest] for key, ((name, *rest), _) in READERS.items()]
        replies = dict(zip(READERS, client.pipeline(commands)))
        assert not any(isinstance(reply, Error) for reply in replies.values()), replies
        return {key: READERS[key][1](reply) for key, reply in replies.items() if reply}

    def verify(self, client):
        """Moves the model on to what the server holds. Returns the steps that were acknowledged."""
        found = self.read_back(client)
        for done, step in enumerate(self.sent):
            if done >= self.acknowledged and self.model == found:
                break
            for command in step:
                apply(self.model, command)
        wrong = [key for key in READERS if self.model.get(key) != found.get(key)]
        assert not wrong, (
            f"writer {self.prefix} {wrong} are as after none of the steps "
            f"from {self.acknowledged}, the last acknowledged, to {len(self.sent)}"
        )
        acknowledged, self.acknowledged, self.sent = self.acknowledged, 0, []
        return acknowledged
