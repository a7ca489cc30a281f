"""The appendix opens with the rows, and its checklist claims only what the report holds."""

from sklearn.dummy import DummyClassifier

from core import compare, evaluate, score
from core.api.reporting import report_about
from core.reporting.documents.blocks import Heading
from tests.experiments.test_table_one import USED, WARD


def answered(report):
    (table,) = [table.frame for table in report.tables if "TRIPOD" in table.caption]
    sections = dict(zip(table["Item"], table["Section of this report"]))
    assert len(sections) == 52
    assert ((table["Left to the author"] == "all of it") == (table["Section of this report"] == "")).all()
    return {number: section for number, section in sections.items() if section}


def test_the_checklist_follows_what_the_report_holds():
    def items(**options):
        return answered(report_about(evaluate(WARD, "ill", methods="holdout", **options), appendix=True))

    ours, own = items(), items(model=DummyClassifier())
    assert (ours["12b"], ours["13"], ours["20b"]) == ("Method", "Predictors and output", "The rows")
    assert {"12b", "13"} <= set(ours) - set(own) and not {"1", "17", "20c"} & set(ours)
    scored = answered(report_about(score(USED.assign(risk=USED.w / 4), "ill", "risk"), appendix=True))
    assert "23a" in scored and not {"11", "12a", "12c", "20b"} & set(scored)


def test_the_appendix_counts_each_part_and_repeats_no_table():
    result = compare(WARD, "ill", ["logistic"], features=["age", "male"])
    report = report_about(result, appendix=True)
    titles = [block.text for block in report.blocks if isinstance(block, Heading) and block.level == 1]
    start = titles.index("Appendix")
    assert titles[start + 1] == "The rows"
    contents = report.blocks[report.blocks.index(Heading("Appendix", on_new_page=True)) + 1].text
    assert all(title in contents for title in titles[start + 1 :])
    everything, development, test = report.tables[1].frame["Rows"].astype(int)
    assert (everything, development, test) == (len(USED), len(set(result.predictions().row)), 118 - development)
    assert len({str(table.lines) for table in report.tables}) == len(report.tables)


def test_many_sites_come_a_few_at_a_time():
    frame = WARD.assign(site=list("ABCDEFGH") * 15)
    tables = evaluate(frame, "ill", group="site", methods="kfold", k=4).report_tables(appendix=True)
    by_site = [list(table.frame)[1:] for table in tables if table.caption.startswith("The rows by site")]
    assert by_site == [["All rows", *(f"site: {site}" for site in "ABCD")], [f"site: {site}" for site in "EFGH"]]
