"""This package turns records into Plotly figures."""
