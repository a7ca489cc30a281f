"""These experiments look closer at a model that a search or a comparison has scored."""
