"""These are quicker ways to the predictions of `Recipe.pipeline`, which is the definition that tests hold them to."""
