"""The pages forecast what the library does, from a width that is typed in points."""

from core import compare
from core.workspace.around import workspace_around
from tests.experiments.test_rows_needed import patients


def test_a_width_is_typed_in_points_and_a_bad_one_loses_nothing(visitor):
    result = compare(patients(100, columns=15), "ill", ["logistic"])
    visitor.desk.replace_with(workspace_around(result))
    tab = "More data? Bias and variance"
    visitor.visit("models", tab)
    assert "Riley" not in visitor.text

    def type_width(points):
        visitor.widget("number_input", "Full width").set_value(points)
        open_section()

    def open_section():
        visitor.app.session_state["models.rows"] = True
        visitor.visit("models", tab)

    open_section()
    type_width(4.0)
    assert f"(about ±2 points) takes **about {result.rows_needed(0.04).for_width:,} rows**" in visitor.text
    type_width(-1.0)
    assert "must be a number above 0" in visitor.text and "80% power" in visitor.text and "Riley" in visitor.text
