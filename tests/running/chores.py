"""Tasks for the tests. They travel by value, since a cluster's workers cannot import them."""

import os
import pickle
import sys
import time
from pathlib import Path

import cloudpickle
import psutil
from sklearn.datasets import load_wine

from core import evaluate
from core.running.runner import Runner, Task

cloudpickle.register_pickle_by_value(sys.modules[__name__])


def task(function, *args):
    return Task(function, args, fits=1, seconds=1.0)


def run(tasks, shared=None, runner=None):
    return [result for _, result in sorted((runner or Runner()).map(shared, tasks), key=lambda pair: pair[0])]


def work(*tasks):
    def steps(runner):
        results = {}
        for position, result in runner.map(None, tasks):
            results = results | {position: result}
            yield results

    return steps


def wine_scores():
    wine, methods = load_wine(as_frame=True).frame, ["kfold", "bootstrap-oob"]
    results = [evaluate(wine, "target", model, methods=methods, metric="log-loss") for model in ("logistic", "tree")]
    return [estimate["scores"] for result in results for estimate in result.to_dict()["estimates"]]


def eventually(condition):
    deadline = time.monotonic() + 90
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def pids_in(folder):
    return [int(path.name) for path in folder.glob("[0-9]*")]


def pid(_):
    return os.getpid()


def scaled(shared, factor):
    return shared * factor


def held(_, folder):
    """Signs in, and waits for a file named go."""
    (folder / str(os.getpid())).touch()
    eventually((folder / "go").exists)
    return os.getpid()


def fail(_, error):
    raise error


def die(_):
    os._exit(1)


def die_while_answering(_, folder):
    """The first time only: starts a long message on the result pipe, and never ends it."""
    if not pids_in(folder):
        (folder / str(os.getpid())).touch()
        whole = pickle.dumps(b"x" * 1000)
        pickle.dump = lambda _, pipe, protocol: (pipe.write(whole[:500]), pipe.flush(), os._exit(1))
    return "answer"


def swell(_, size):
    ballast = b"x" * size
    time.sleep(120)
    return len(ballast)


def grow(_, size):
    """Keeps the memory, as a leak would."""
    sys.modules["builtins"].__dict__.setdefault("leaked", []).append(b"x" * size)
    return os.getpid()


def chatter(_):
    print("progress", flush=True)
    os.write(1, b"from a C library\n")
    return "answer"


def unpicklable(_):
    return (n for n in range(3))


def threads(_):
    from threadpoolctl import threadpool_info

    return {library["num_threads"] for library in threadpool_info()}


def signed(log):
    with Path(log).open("a") as file:
        file.write(f"{os.getpid()}\n")
    return 2


class Counted:
    """Arrives as 2, and notes each arrival in a file."""

    def __init__(self, log):
        self.shipping_key = str(log)

    def __reduce__(self):
        return signed, (self.shipping_key,)
