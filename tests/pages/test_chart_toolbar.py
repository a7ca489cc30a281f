"""What a page hands to a chart's toolbar."""

import json

from core.workspace.actions import Choose


def test_the_toolbar_gets_the_chosen_format_and_the_heading(visitor, desk):
    desk.act(Choose(("picture_format",), "svg"))
    visitor.upload(b"x,y\n" + b"1,a\n2,b\n3,a\n" * 10)
    meta = json.loads(visitor.app.get("plotly_chart")[0].proto.spec)["layout"]["meta"]
    assert meta["file"]["format"] == "svg"
    assert meta["paper"]["title"]["subtitle"]["text"] == f"{visitor.table.source.name}, predicting y"


def test_each_chart_of_predictions_names_their_file(visitor):
    visitor.visit("predictions")
    visitor.press("Try it on simulated patients")
    for tab in ("Curves", "Threshold", "Errors"):
        visitor.visit("predictions", tab)
        tables = [json.loads(chart.proto.spec)["layout"]["meta"]["table"] for chart in visitor.app.get("plotly_chart")]
        assert len(tables) > 1 and all(table.startswith("simulated-patients.csv") for table in tables), tab
