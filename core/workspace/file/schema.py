"""These records define workspace format 8: their fields are all the keys of `workspace.json`.

They are the file's own, and no class of the program is stored by its shape. A change here is a new format version,
with a migration from this one. Formats 2 to 7 need little: each key that they lack has a default here.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ...data.doubt import Doubt
from ...data.spec import Spec
from ...data.table import Conversion, Reading, ReadOptions
from ...inference.curves import Curve, Decomposition
from ...inference.thresholds import Rule
from ...learning.hyperparameters import Dimension, Value
from ...learning.own import Description
from ...notices import Notice, Remedy
from ...resampling.settings import Settings
from ...search.settings import SearchSettings
from ...studies.findings import Findings, Record
from ...studies.populations import Synthetic
from ..choices import Choices, StudyChoices, TaskChoices
from ..open_table import ScoredColumns
from ..roles import Roles

FORMAT = "foldwise-workspace"
VERSION = 8

# Plain groups of values that the records below hold, and the keys that each is stored with.
KEYS: dict[type, str] = {
    ReadOptions: "separator header decimal encoding sheet day_first missing missing_in kinds merge_labels keep_footer",
    Reading: "format encoding separator sheet sheets header skipped width kept_columns dropped_rows decimal_marks "
    "parsed_decimal declared_dates declared_kinds orders value_labels target set_aside packing member conversions "
    "assumed left_out notices weight",
    Conversion: "kind decimal decorated unit date_format renamed markers missing_values multiples doubts",
    Notice: "code message column remedy serious",
    Remedy: "label reading spec",
    Spec: "target task positive features group group_by_prefix time keep_copies_together impute scale encode accept "
    "weight gap",
    Doubt: "code columns finding question caution scope by_prefix verdict obstacle scores_if_accepted",
    Roles: "target tasks positives left_out taken_in group group_by_prefix time keep_copies_together impute "
    "scale encode accepted weight gap",
    Settings: "k test_share holdout_repeats kfold_repeats rounds stratify shuffle",
    SearchSettings: "strategy trials scoring k seconds",
    Dimension: "name scale low high choices quantiles",
    Choices: "seed level holdout_interval kfold_interval methods splits search ropes classification regression study "
    "report_on picture_format preprocessed balanced student",
    TaskChoices: "metric model params rivals searched_model searched ranges studied_models studied_params",
    StudyChoices: "design own_table generator size samples methods",
    Synthetic: "task features noise positive_share group_rows tail_df",
    ScoredColumns: "predictions metric threshold thresholds percent risks_by_auc awaits_truth class_columns",
    Rule: "way threshold miss_cost alarm_cost recall",
    Description: "name text tasks gives tunable splitters frozen group_splitters",
    Curve: "metric values training held_out errors",
    Decomposition: "loss bias variance helpful",
    Findings: "design metric_name level model size noun planned source population seed truths records notes",
    Record: "label colour truths readings",
}


@dataclass(eq=False)
class Pieces:
    """Pieces hold an array in parts, which are joined only as it is written."""

    parts: list[np.ndarray]

    @property
    def whole(self) -> np.ndarray:
        """Return the whole array, with its parts end to end."""
        return self.parts[0] if len(self.parts) == 1 else np.concatenate(self.parts)


@dataclass
class StoredTable:
    """This record holds one reading of one file."""

    name: str
    sha256: str
    sample: str | None
    upload: bytes | None
    frame: pd.DataFrame
    options: ReadOptions
    reading: Reading


@dataclass
class StoredOpenTable:
    """This record holds a table that can be put to use, and the choices made for it."""

    table: int
    roles: Roles
    factors: tuple[str, ...] | None = None
    report_rows: bool = False
    second: int | None = None
    scored: ScoredColumns = field(default_factory=ScoredColumns)
    rules: dict[str, Rule] = field(default_factory=dict)


@dataclass
class StoredDataset:
    """This record holds the numbers that were learned from, so that a later reader cannot change an old result."""

    table: int
    spec: Spec
    rows: np.ndarray
    y: np.ndarray
    classes: tuple[str, ...]
    numeric_names: tuple[str, ...]
    numeric: np.ndarray
    levels: dict[str, tuple[str, ...]]
    codes: np.ndarray
    groups: np.ndarray | None
    time: np.ndarray | None
    given_names: tuple[str, ...] = ()
    given_forms: dict[str, str] = field(default_factory=dict)
    orders: dict[str, tuple[str, ...]] = field(default_factory=dict)
    assumes_positive: bool = False
    doubts: tuple[Doubt, ...] = ()
    asked: int | None = None  # the earlier dataset that a decisive doubt has made this one from
    predates_doubts: bool = True  # as in every file that lacks this key
    weights: np.ndarray | None = None


@dataclass
class StoredTestSet:
    """This record holds a test set and its training rows, as positions among a dataset's rows."""

    seed: int
    train: np.ndarray
    test: np.ndarray
    share: float = 0.2


@dataclass
class StoredSplits:
    """This record holds a user's own splits end to end, as positions in the table. See `OwnSplits`."""

    maker: str
    rows: np.ndarray
    positions: Pieces  # the training rows of every split, and then the test rows of every split
    sizes: list[int]  # of each of those parts


@dataclass
class StoredModel:
    """This record holds a model and its settings. With `search`, it is a trial of the search of that number."""

    model: str
    params: dict[str, Value]
    seed: int
    search: int = 0
    trial: int = 0
    title: str = ""
    own: Description | None = None
    preprocess: bool = False


@dataclass
class StoredExperiment:
    """This record holds what all kinds of experiment have in common."""

    dataset: int
    models: list[StoredModel]
    seed: int
    metric: str
    test_set: StoredTestSet | None = None
    origin: tuple[str, int] | None = None  # a kind of result, and a number
    own_splits: StoredSplits | None = None


@dataclass
class StoredRun:
    """This record holds one model's predictions for the test rows of every split of one plan, end to end."""

    batches: list[int]  # how many splits were fitted together; sums follow these, so that the last digit is kept
    sizes: Pieces  # the number of test rows of each split
    rows: Pieces
    predicted: Pieces
    scores: Pieces | None
    training: dict[str, np.ndarray]  # by metric: each split's score on its training rows
    tested: dict[str, np.ndarray]  # by metric: each split's score, if its rows were not kept
    errors: list[str]
    unconverged: int
    seconds: float
    margins: np.ndarray | None = None


@dataclass(kw_only=True)
class StoredResult:
    """This record holds what all kinds of result have in common.

    `shown` has the score, low end and high end of each figure, at the level that was chosen when it was saved.
    """

    number: int
    status: str
    error: str = ""
    computed_with: str
    shown: dict[str, tuple[float | None, float | None, float | None]] = field(default_factory=dict)


@dataclass
class StoredEvaluation(StoredResult):
    """This record holds an evaluation, with its `runs` under the keys of their plans."""

    experiment: StoredExperiment
    methods: tuple[str, ...]
    recommended: str | None
    left_off: tuple[str, ...]
    settings: Settings
    every_metric: bool
    runs: dict[str, StoredRun]
    second: int | None = None  # a dataset, whose predictions are the run `external`
    second_notices: tuple[Notice, ...] = ()


@dataclass
class StoredTrial:
    """This record holds one trial of a search. Number 0 is the trial of the default settings."""

    number: int
    params: dict[str, Value]
    score: float
    error: str | None
    run: StoredRun | None


@dataclass
class StoredSearch(StoredResult):
    """This record holds a search and its trials. `outer` has the predictions of a nested search."""

    experiment: StoredExperiment
    space: tuple[Dimension, ...]
    settings: SearchSettings
    informed: bool
    nested: bool
    trials: list[StoredTrial]
    boxes: tuple[tuple[Dimension, ...], ...]
    outer: StoredRun | None
    listed: tuple[tuple[Dimension, ...], ...] = ()
    outer_default: StoredRun | None = None  # the default settings on the outer splits, unless trial 0 is that


@dataclass
class StoredComparison(StoredResult):
    """This record holds a comparison, with a run for each model, or null for one that had not finished."""

    experiment: StoredExperiment
    k: int
    repeats: int
    runs: list[StoredRun | None]
    pooled: bool = False
    corrected_t: bool = True
    last_known: bool = False


@dataclass
class StoredFinalTest(StoredResult):
    """This record holds a final test, with a run for each model or none at all."""

    experiment: StoredExperiment
    runs: list[StoredRun]
    guarded: bool = False


@dataclass
class StoredValidationCurve(StoredResult):
    """This record holds a validation curve along the hyperparameter `name`."""

    experiment: StoredExperiment
    name: str
    curve: Curve | None


@dataclass
class StoredErrorAnalysis(StoredResult):
    """This record holds an error analysis: a learning curve, and bias and variance."""

    experiment: StoredExperiment
    curve: Curve | None
    decomposition: Decomposition | None


@dataclass
class StoredImportance(StoredResult):
    """This record holds the columns' importance. For each metric, `losses` has an array of columns × shuffles."""

    experiment: StoredExperiment
    losses: dict[str, np.ndarray]


@dataclass
class StoredStudy(StoredResult):
    """This record holds a study of the Truth lab."""

    design: str
    findings: Findings | None


@dataclass
class StoredWorkspace:
    """This record is all of `workspace.json` after its keys `format` and `version`.

    Tables and datasets are referred to by position.
    """

    tables: list[StoredTable] = field(default_factory=list)
    datasets: list[StoredDataset] = field(default_factory=list)
    open_tables: list[StoredOpenTable] = field(default_factory=list)  # the one in use comes last
    choices: Choices = field(default_factory=Choices)
    card: dict[str, str] = field(default_factory=dict)
    card_file: str = ""
    started: dict[str, int] = field(default_factory=dict)
    picked: dict[str, int] = field(default_factory=dict)
    searches: list[StoredSearch] = field(default_factory=list)
    comparisons: list[StoredEvaluation] = field(default_factory=list)
    model_comparisons: list[StoredComparison] = field(default_factory=list)
    final_tests: list[StoredFinalTest] = field(default_factory=list)
    validation_curves: list[StoredValidationCurve] = field(default_factory=list)
    error_analyses: list[StoredErrorAnalysis] = field(default_factory=list)
    importances: list[StoredImportance] = field(default_factory=list)
    studies: list[StoredStudy] = field(default_factory=list)
