"""Job queues, each with its own worker."""

import gc
import json
import sys
from datetime import timedelta

import celery
import redis
import rq

from clients.harness import SECONDS, ClientTest
from clients.jobs import for_celery, for_rq
from support.servers import wait_until


class Queues(ClientTest):
    def test_rq(self):
        connection = self.enterContext(redis.Redis.from_url(self.url))
        queue = rq.Queue(connection=connection)
        self.start_program("rq", "worker", "--url", self.url, "--with-scheduler", "--path", "..")
        sums = [queue.enqueue(for_rq.add, number, 1) for number in range(10)]
        retried = queue.enqueue(for_rq.fail_twice, retry=rq.Retry(max=2))
        dependent = queue.enqueue(for_rq.add, 20, 22, depends_on=retried)
        delayed = queue.enqueue_in(timedelta(seconds=1), for_rq.add, 1, 1)
        failed = queue.enqueue(for_rq.add, 1, "one")

        jobs = [*sums, retried, dependent, delayed]
        wait_until(lambda: failed.is_failed and all(job.is_finished for job in jobs), SECONDS)
        self.assertEqual([job.return_value() for job in jobs], [*range(1, 11), 3, 42, 2])
        self.assertEqual(queue.failed_job_registry.get_job_ids(), [failed.id])
        self.assertIn("TypeError", failed.latest_result().exc_string)
        (worker,) = rq.Worker.all(connection=connection)
        self.assertRegex(worker.ip_address, r"^127\.0\.0\.1:")

    def test_celery(self):
        self.start_program(sys.executable, "jobs/for_celery.py")
        app = self.enterContext(for_celery.make_app(self.url))
        # Results unsubscribe when they are collected, which needs the server.
        self.addCleanup(gc.collect)
        add, total = app.tasks["add"], app.tasks["total"]
        self.assertEqual((add.s(1, 2) | add.s(4)).delay().get(SECONDS), 7)
        self.assertEqual(celery.chord(add.s(n, n) for n in range(20))(total.s()).get(SECONDS), 380)
        self.assertEqual(app.tasks["fail_twice"].delay().get(SECONDS), 2)
        with self.assertRaises(TypeError):
            add.delay(1, "one").get(SECONDS)
        (answer,) = app.control.ping(timeout=SECONDS, limit=1)
        self.assertEqual(list(answer.values()), [{"ok": "pong"}])

    def test_sidekiq(self):
        def counts():
            """Of queued, scheduled and dead jobs, and of workers."""
            output = self.run_program("ruby", "jobs/for_sidekiq.rb", "stats")
            return json.loads(output.splitlines()[-1])

        self.run_program("ruby", "jobs/for_sidekiq.rb", "enqueue")
        self.assertEqual(counts(), [51, 1, 0, 0])
        self.start_program("sidekiq", "--require", "./jobs/for_sidekiq.rb", "--concurrency", 4)
        wait_until(lambda: self.direct("SCARD", "done") == 51, SECONDS)
        wait_until(lambda: counts() == [0, 0, 1, 1], SECONDS)

    def test_bullmq(self):
        self.run_program("node", "node/bullmq.js")
