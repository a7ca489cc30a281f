"""Plan how rows are split. A plan holds row positions only, and knows nothing of models."""
