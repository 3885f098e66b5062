import os

from celery import Celery


def make_app(url):
    app = Celery("jobs", broker=url, backend=url)

    @app.task(name="add")
    def add(a, b):
        return a + b

    @app.task(name="total")
    def total(numbers):
        return sum(numbers)

    @app.task(name="fail_twice", bind=True)
    def fail_twice(task):
        if task.request.retries < 2:
            raise task.retry(countdown=0.05)
        return task.request.retries

    return app


if __name__ == "__main__":
    make_app(os.environ["REDIS_URL"]).worker_main(["worker", "--pool=threads", "--concurrency=2"])
