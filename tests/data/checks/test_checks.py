"""Checks on tables with a planted fault, and their remedies."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.data.checks.caution import cautious_spec
from core.data.checks.finding import find_doubts
from core.data.checks.notices import check
from core.data.columns.roles import guess_target
from core.data.doubt import CODES
from core.data.problem import build_problem
from core.data.profile import describe_columns
from core.data.reading.frames import untyped_table
from core.data.samples import SAMPLES, load_sample
from core.data.spec import Spec
from core.notices import InputError

ROWS = np.arange(200)
NOISE = np.random.default_rng(0).normal(size=(4, 200))
AMOUNTS = pd.DataFrame({"a": NOISE[0], "b": NOISE[1], "y": NOISE[0] + NOISE[2]})
CLASSES = AMOUNTS.assign(y=np.where(AMOUNTS.y > 0, "yes", "no"))
YES = CLASSES.y == "yes"


def notices(frame, spec=None):
    problem = build_problem(frame, spec or Spec("y"))
    return {each.code: each for each in [*check(frame, problem), *find_doubts(frame, problem)]}


def test_sound_tables_raise_nothing():
    assert notices(AMOUNTS) == notices(CLASSES) == notices(CLASSES.sort_values("y").assign(c=ROWS % 2)) == {}


FAULTS = {
    "rescaled target": ("leak", AMOUNTS.assign(c=3 * AMOUNTS.y + 1)),
    "bent target": ("leak", AMOUNTS.assign(c=np.exp(AMOUNTS.y))),
    "parts of the target": ("leak", AMOUNTS.assign(c=NOISE[3], d=AMOUNTS.y - 2 * NOISE[3])),
    "parts with gaps": ("leak", AMOUNTS.assign(c=NOISE[3], d=(AMOUNTS.y - NOISE[3]).mask(ROWS % 9 == 0))),
    "renamed classes": ("leak", CLASSES.assign(c=np.where(YES, "left", "stayed"))),
    "score behind the classes": ("leak", CLASSES.assign(c=AMOUNTS.y)),
    "filled for one class": ("leak", CLASSES.assign(c=np.where(YES, NOISE[3], np.nan))),
    "pass mark": ("leak", CLASSES.assign(c=NOISE[3], d=AMOUNTS.y - 2 * NOISE[3])),
    "grades": (
        "leak",
        AMOUNTS.assign(c=NOISE[3], y=np.array([*"CBA"])[np.digitize(AMOUNTS.a + AMOUNTS.b, [-0.7, 0.7])]),
    ),
    "copies under new numbers": ("duplicates", pd.concat([AMOUNTS[:170], AMOUNTS[:30]]).assign(id=ROWS + 1001)),
    **{name: ("possible-group", CLASSES.assign(**{name: ROWS // 4 + 100})) for name in ("PATIENTID", "subj")},
    "filtered row numbers": ("row-number", AMOUNTS.assign(n=1 + ROWS + ROWS // 30)),
    "joined tables' row names": ("row-number", AMOUNTS.assign(column_0=ROWS % 150)),
    "shuffled row names": ("row-number", AMOUNTS.assign(column_0=ROWS * 37 % 601)),
    "copies": ("duplicates", pd.concat([AMOUNTS, AMOUNTS[:30]], ignore_index=True)),
    "patients": ("possible-group", CLASSES.assign(patient_id=ROWS // 4 + 100)),
    "few patients": ("possible-group", CLASSES.assign(patient=ROWS // 25)),
    "recordings": ("possible-group", CLASSES.assign(name=[f"S{row // 5}_{row % 5}" for row in ROWS])),
    "dates": ("possible-time", AMOUNTS.assign(day=pd.date_range("2024", periods=200))),
    "serial dates": ("possible-time", AMOUNTS.assign(date=45_000 + ROWS)),
    "serial days": ("possible-time", AMOUNTS.assign(orderday=45_000 + 2 * ROWS)),
    "a ratio": ("leak", AMOUNTS.assign(c=np.exp(NOISE[3]), d=np.exp(AMOUNTS.y - NOISE[3]), y=np.exp(AMOUNTS.y))),
    "grades of the amount": ("leak", AMOUNTS.assign(c=np.array([*"CBA"])[np.digitize(AMOUNTS.y, [-0.7, 0.7])])),
    "score with gaps": ("leak", CLASSES.assign(c=AMOUNTS.y.mask(ROWS % 8 == 0))),
    "copies of one feature": ("duplicates", pd.concat([CLASSES[["a", "y"]][:70]] * 3)),
    "pictures": ("possible-group", CLASSES.assign(file=[f"S{row // 5}-V{row % 5}.png" for row in ROWS])),
    "lettered visits": ("possible-group", CLASSES.assign(sample=[f"S{row // 5}{'abcde'[row % 5]}" for row in ROWS])),
    "years and weeks": ("possible-time", AMOUNTS.assign(year=2000 + ROWS // 25, week=ROWS % 25)),
    "years": ("possible-time", AMOUNTS.assign(Year=1800 + ROWS)),
    "numbered subjects": ("possible-group", AMOUNTS.assign(c=ROWS // 5 * 7 % 41, y=NOISE[2][ROWS // 5] + NOISE[3] / 9)),
    "days observed": ("follow-up", CLASSES.assign(daysObserved=np.exp(NOISE[3] - YES).round(2))),
    "time beside a status": ("follow-up", CLASSES.assign(time=np.exp(NOISE[3] - 2.5 * YES).round(3))),
    "row numbers": ("row-number", AMOUNTS.assign(n=ROWS + 1)),
    "identifiers": ("id-like", AMOUNTS.assign(code=[f"C{row}" for row in ROWS])),
    "remarks": ("free-text", AMOUNTS.assign(remark=[f"note {row} here" for row in ROWS])),
    "constant": ("constant", AMOUNTS.assign(c=1)),
    "empty": ("empty", AMOUNTS.assign(c=np.nan)),
}


@pytest.mark.parametrize(("code", "frame"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_found_and_its_remedy_settles_it(code, frame):
    found, spec = notices(frame)[code], build_problem(frame, Spec("y")).spec
    settled = cautious_spec(spec, [found]) if code in CODES else replace(spec, **found.remedy.spec)
    assert code not in notices(frame, settled)


def test_a_sum_is_found_among_more_columns_than_rows_and_noise_is_not():
    wide = pd.DataFrame(np.random.default_rng(1).normal(size=(60, 600))).add_prefix("g")
    assert notices(wide, Spec("g0")) == {}
    assert "`g7`, `g9` give" in notices(wide.assign(y=wide.g7 + wide.g9))["leak"].finding


def test_a_leak_is_found_in_a_long_table_with_a_rare_class():
    rare = np.arange(30_000) % 1000 == 0
    frame = pd.DataFrame({"a": np.random.default_rng(2).normal(size=len(rare)), "refund": rare * 1, "y": rare * 1})
    assert notices(frame)["leak"].column == "refund"


def test_dropped_rows_and_infinite_values_are_counted():
    frame = AMOUNTS.assign(y=AMOUNTS.y.mask(ROWS < 3), t=np.where(ROWS % 50 == 0, np.nan, ROWS))
    frame.loc[[10, 11], "a"] = frame.loc[12, "y"] = np.inf
    found = notices(frame, Spec("y", time="t"))
    assert found["missing-target"].message.startswith("4 of 200")
    assert found["missing-time"].message.startswith("3 of 200")
    assert found["infinite"].message.startswith("3 infinite values")


def test_class_sizes():
    found = notices(AMOUNTS.assign(y=["a"] * 190 + ["b"] * 9 + ["c"]))
    assert "95.0%" in found["imbalance"].message
    assert "`c` (1 row), `b` (9 rows)" in found["small-class"].message


def test_whole_numbers_can_be_either_task():
    assert notices(AMOUNTS.assign(y=ROWS % 6 + 3))["task-unsure"].remedy.spec == {"task": "classification"}


def test_a_group_that_never_repeats_is_offered_its_prefix():
    found = notices(FAULTS["recordings"][1], Spec("y", group="name"))
    assert found["group-never-repeats"].remedy.spec == {"group_by_prefix": True}


def test_a_callers_frame_is_made_plain_and_left_unchanged():
    odd = pd.DataFrame(
        {
            0: pd.array([1, None, 3, 4], dtype="Int64"),
            1: np.array([1, 2.5, None, 4], dtype=object),
            2: pd.Categorical([1, 2, 1, None]),
            3: [[1], "a", 2, None],
            4: pd.array(["a", None, "b", "b"], dtype="string"),
            5: pd.period_range("2024-01", periods=4, freq="M"),
            "y": [True, False, True, False],
        },
        index=list("aabb"),
    )
    before, frame = odd.copy(), untyped_table(odd).frame
    described = describe_columns(frame, build_problem(frame, Spec("y", time="5")))
    assert [tuple(column.values()) for column in described] == [
        ("0", "numeric", 1, "feature"),
        ("1", "numeric", 1, "feature"),
        ("2", "categorical", 1, "feature"),
        ("3", "categorical", 1, "feature"),
        ("4", "categorical", 1, "feature"),
        ("5", "date", 0, "time"),
        ("y", "categorical", 0, "target"),
    ]
    pd.testing.assert_frame_equal(odd, before)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([[1, 2]], "must be a table of pandas"),
        (AMOUNTS[["a", "a", "y"]], "More than one column"),
        (AMOUNTS[["y"]], "two columns"),
        (AMOUNTS[:0], "no rows"),
        (AMOUNTS.assign(y="same"), "only one class"),
    ],
)
def test_unusable_frames_are_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        build_problem(untyped_table(data).frame, Spec("y"))


@pytest.mark.parametrize("name", SAMPLES)
def test_samples_are_sound(name):
    table = load_sample(name)
    assert guess_target(table.frame) == SAMPLES[name].target
    assert not table.notices
    assert set(notices(table.frame, Spec(SAMPLES[name].target))) <= {"duplicates", "imbalance", "positive-assumed"}


def test_measures_named_like_identifiers_and_separate_clusters_raise_nothing():
    assert notices(AMOUNTS.assign(**{"Body mass index": ROWS % 22 + 18, "age of patient": ROWS % 50 + 20})) == {}
    assert notices(CLASSES.assign(b=NOISE[1] + 4 * YES, c=NOISE[3] + 4 * YES)) == {}


def test_the_date_for_no_end_is_a_feature_like_any_other():
    frame = AMOUNTS[:4].assign(end=pd.to_datetime(["1970-01-02", "9999-12-31", "1970-01-03", "1970-01-01"]))
    assert build_problem(frame, Spec("y", features=("end",))).numeric[:, 0].tolist() == [1, 2_932_896, 2, 0]


LOOKALIKES = {
    "a date of birth": AMOUNTS.assign(birth_date=pd.date_range("1950", periods=200)),
    "a sorted duration": AMOUNTS.assign(time=np.sort(np.exp(NOISE[3])).round(2)),
    "hours of study": CLASSES.assign(study_hours=np.exp(NOISE[3] + 2.5 * YES).round(2)),
    "a loan's months": CLASSES.assign(months=np.exp(NOISE[3] - YES).round(2)),
    "a shop that tells the amount": AMOUNTS.assign(
        shop=[f"S{row % 20}" for row in ROWS], y=NOISE[2][ROWS % 20] + NOISE[3] / 4
    ),
    "few categories": pd.DataFrame({"a": ROWS % 2, "b": NOISE[0] > 0, "c": NOISE[1] > 0, "y": CLASSES.y}).astype("str"),
    "classes that every feature tells": CLASSES.assign(a=NOISE[0] + 20 * YES, b=NOISE[1] + 20 * YES),
}


@pytest.mark.parametrize("frame", LOOKALIKES.values(), ids=LOOKALIKES)
def test_what_only_looks_like_a_fault_raises_no_doubt(frame):
    assert not notices(frame).keys() & set(CODES)
