"""This package draws Plotly figures with Matplotlib. One of Plotly's pixels is one of Matplotlib's points."""
