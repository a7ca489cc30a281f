"""Put into words how two experiments differ, which is the reason that a result is called stale."""

from ..data.dataset import Dataset, Source
from ..data.spec import ENCODERS, IMPUTERS, SCALERS
from ..notices import listed, quoted

Facts = dict[str, str]  # such as "the seed" → "0"

_LONGEST_VALUE = 100
_UNSHOWN = "\0"  # what follows it in a fact tells two files of one name apart, and is not for reading


def differences(then: Facts, now: Facts) -> list[str]:
    """Describe each fact that has changed, as in "the seed (0, now 1)". Long values are left out."""
    found = []
    for name, before in then.items():
        after = now.get(name, before)
        if after == before:
            continue
        before, after = before.partition(_UNSHOWN)[0], after.partition(_UNSHOWN)[0]
        if after == before:
            found.append(f"{name} (another one named {quoted(after)})")
            continue
        is_short = max(len(before), len(after)) <= _LONGEST_VALUE
        found.append(f"{name} ({quoted(before)}, now {quoted(after)})" if is_short else name)
    return found


def file_fact(source: Source) -> str:
    """Return a file as a fact, which reads as its name but changes with its content too."""
    return f"{source.name}{_UNSHOWN}{source.key}"


def on_or_off(flag: bool) -> str:
    """Return "on" or "off", which is how a fact states a switch."""
    return "on" if flag else "off"


def role_facts(dataset: Dataset) -> Facts:
    """Return the roles and the preprocessing that a dataset was posed with, apart from its target and features."""
    spec = dataset.posed.spec
    return {
        "the task": dataset.problem.task,
        "the positive class": spec.positive or "none",
        "the group column": spec.group or "none",
        "ignoring a group's closing number": on_or_off(spec.group_by_prefix),
        "the time column": spec.time or "none",
        "the gap in time": str(spec.gap or "none"),
        "the weight column": spec.weight or "none",
        "keeping duplicates together": on_or_off(spec.keep_copies_together),
        "the doubts ruled out": ", ".join(spec.accept) or "none",
        "the filling of gaps": IMPUTERS[spec.impute],
        "the scaling": SCALERS[spec.scale],
        "the encoding": ENCODERS[spec.encode],
    }


def _feature_changes(then: Dataset, now: Dataset) -> list[str]:
    before = set(then.posed.features)
    after = set(now.posed.features)
    changes = []
    if added := sorted(after - before):
        changes.append(f"with {listed(added, 3)}")
    if removed := sorted(before - after):
        changes.append(f"without {listed(removed, 3)}")
    return [f"the features (now {' and '.join(changes)})"] if changes else []


def dataset_differences(then: Dataset, now: Dataset) -> list[str]:
    """Describe how two datasets differ. The list is empty if they give the same numbers under the same name."""
    if then.is_same_as(now):
        return []
    if then.source.key != now.source.key:
        return differences({"the file": file_fact(then.source)}, {"the file": file_fact(now.source)})
    if target := differences({"the target": then.problem.spec.target}, {"the target": now.problem.spec.target}):
        return target
    return differences(role_facts(then), role_facts(now)) + _feature_changes(then, now) or ["how the file is read"]
