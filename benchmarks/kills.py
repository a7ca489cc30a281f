"""Kill the server at random moments of a seeded walk of actions, and see what the visitor finds afterwards.

python -m benchmarks.kills [--kills 20] [--seed 0]
"""

import argparse
import random
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from requests.cookies import RequestsCookieJar
from sklearn.datasets import make_classification
from websockets.exceptions import ConnectionClosed

from core.experiments.evaluate.evaluation import Evaluation
from core.experiments.result import Status
from core.workspace.file.opening import open_workspace
from core.workspace.value import Workspace

from .serving.server import serving
from .serving.visitor import Visitor

MOST_LOST_SECONDS = 5.0
_LONGEST_LIFE = 10.0  # of a server, from when the visitor is back


@dataclass(frozen=True)
class Deed:
    """A deed is something that the page confirmed, with a way to see whether a workspace still has it."""

    name: str
    is_in: Callable[[Workspace], bool]
    at: float = field(default_factory=time.monotonic)


def _upload(visitor: Visitor, number: int) -> Deed:
    features, target = make_classification(120, 4, random_state=number)
    lines = [",".join([*(f"{value:.3f}" for value in row), "ny"[label]]) for row, label in zip(features, target)]
    name = f"table{number}.csv"
    visitor.go("")
    visitor.upload(name, "\n".join(["a,b,c,d,class", *lines]).encode())
    return Deed(f"upload of {name}", lambda workspace: name in workspace.uploads.values())


def _set_seed(visitor: Visitor, number: int) -> Deed:
    visitor.go("models")
    visitor.set("Seed", number)
    return Deed(f"seed {number}", lambda workspace: workspace.choices.seed >= number)


def _compare(visitor: Visitor, number: int) -> Deed:
    _set_seed(visitor, number)
    visitor.go("compare")
    visitor.set("Run comparison")
    visitor.watch(lambda: not visitor.busy)

    def is_in(workspace: Workspace) -> bool:
        results = workspace.history.of(Evaluation)
        return any(each.experiment.seed == number and each.status is Status.COMPLETE for each in results)

    return Deed(f"comparison with seed {number}", is_in)


def _found(visitor: Visitor) -> Workspace:
    """Come back, and return the workspace that the Report page hands out."""
    visitor.open("report")
    assert "could not be" not in visitor.text and "not being kept" not in visitor.text, visitor.text
    (link,) = [button.url for button in visitor.all("link_button") if button.label == "Save workspace"]
    return open_workspace(visitor.http.get(f"http://{visitor.host}/report{link}").content)[0]


def walk(kills: int, seed: int) -> tuple[list[Deed], list[float]]:
    """Return the deeds that outlasted every kill, and how long before its kill each of the others was done."""
    moments, actions = random.Random(seed), random.Random(seed)
    numbers = iter(range(1, 100_000))
    deeds: list[Deed] = []
    ages = []
    cookies = RequestsCookieJar()
    killed_at = 0.0
    with tempfile.TemporaryDirectory() as home:
        for life in range(kills + 1):
            with serving(environment={"FOLDWISE_HOME": home}) as server, Visitor(server) as visitor:
                visitor.http.cookies.update(cookies)
                workspace = _found(visitor)
                cookies = visitor.http.cookies.copy()
                ages += [killed_at - deed.at for deed in deeds if not deed.is_in(workspace)]
                deeds = [deed for deed in deeds if deed.is_in(workspace)]
                if life == kills:
                    break
                seconds = moments.uniform(0.5, _LONGEST_LIFE)
                killed_at = time.monotonic() + seconds
                threading.Timer(seconds, server.process.kill).start()
                try:
                    while time.monotonic() < killed_at + _LONGEST_LIFE:
                        deeds.append(actions.choice([_upload, _set_seed, _compare])(visitor, next(numbers)))
                        assert not visitor.errors, visitor.errors
                except (ConnectionClosed, OSError):
                    continue
    return deeds, ages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    kept, ages = walk(options.kills, options.seed)
    oldest = max(ages, default=0.0)
    print(f"{options.kills} kills: {len(kept)} actions kept, and {len(ages)} lost.")
    print(f"The oldest lost one was done {oldest:.1f} s before its kill; the limit is {MOST_LOST_SECONDS:g} s.")
    raise SystemExit(oldest > MOST_LOST_SECONDS)


if __name__ == "__main__":
    main()
