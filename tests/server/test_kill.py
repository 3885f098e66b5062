"""Kills the server at random moments under load, and looks at what it comes back with.

If $SCORIA_OTHER names a second build of the program, the two take turns on the directory.
"""

import itertools
import os
import random
import shutil
import signal
import subprocess
import time
import unittest
from concurrent.futures import ThreadPoolExecutor

from support.resp import OK
from support.scale import SCALE
from support.servers import SCORIA, Scoria, wait_until
from support.writer import Writer

ROUNDS = 10 * SCALE
WRITERS = 4
PROGRAMS = [SCORIA, os.environ.get("SCORIA_OTHER", SCORIA)]


class Victim(Scoria):
    """Changes its fsync policy, and less often its program, from one start to the next."""

    def __init__(self):
        self.turns = itertools.cycle(itertools.product(PROGRAMS, ["always", "everysec"]))
        super().__init__("--memory", "16mb", "--threads", 2)

    def command_line(self):
        program, fsync = next(self.turns)
        return [program, *super().command_line()[1:], "--fsync", fsync]

    def die_while_starting(self, seconds):
        command = Scoria.command_line(self)
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            time.sleep(seconds)
            process.kill()


def watch(client):
    """Returns the most transactions that a reader was shown."""
    seen = 0
    try:
        while True:
            seen = int(client("GET", "transactions") or 0)
    except ConnectionError:
        return seen


def compact(client):
    try:
        while True:
            assert client("DEBUG", "COMPACT") == OK
    except ConnectionError:
        pass


def check(directory):
    result = subprocess.run(
        [SCORIA, "check", "--dir", directory], capture_output=True, text=True, timeout=300
    )
    assert result.returncode == 0, result.stdout + result.stderr
    shutil.rmtree(directory)


class KillTest(unittest.TestCase):
    def setUp(self):
        # The server goes first at the end, which ends whatever the threads are doing.
        self.threads = self.enterContext(ThreadPoolExecutor(WRITERS + 2))
        self.server = self.enterContext(Victim())
        self.writers = [Writer(number) for number in range(WRITERS)]

    def load_and_kill(self, dice):
        start, connect = self.threads.submit, self.server.client
        jobs = [start(writer.write_until_closed, connect()) for writer in self.writers]
        watcher = start(watch, connect())
        if dice.random() < 0.3:
            jobs.append(start(compact, connect()))
        wait_until(lambda: any(writer.acknowledged for writer in self.writers))
        time.sleep(dice.uniform(0, 0.6 if dice.random() < 0.05 else 0.1))
        self.server.process.kill()
        for job in jobs:
            job.result()
        seen = watcher.result()
        self.assertEqual(self.server.stop(signal.SIGKILL), -signal.SIGKILL, self.server.log())
        return seen

    def test_no_acknowledged_write_is_lost_and_no_transaction_is_torn(self):
        acknowledged = 0
        for number in range(ROUNDS):
            dice = random.Random(number)
            seen = self.load_and_kill(dice)
            if dice.random() < 0.2:
                self.server.die_while_starting(dice.uniform(0, 0.05))
            # The check gets a copy, so that the server too has to recover by itself.
            image = shutil.copytree(self.server.dir, self.server.scratch / "image")
            checked = self.threads.submit(check, image)
            self.server.start()
            checked.result()

            client = self.server.client()
            acknowledged += sum(writer.verify(client) for writer in self.writers)
            transactions = int(client("GET", "transactions") or 0)
            self.assertEqual(transactions, sum(w.model.get("steps", 0) for w in self.writers))
            self.assertGreaterEqual(transactions, seen, "a reader saw what was then lost")
            # Compactions that are nearly all cut short would leave each round more to copy.
            if number % 20 == 19:
                self.assertEqual(client("DEBUG", "COMPACT"), OK)
        print(f"{ROUNDS} kills, {acknowledged} acknowledged steps, {transactions} transactions")
