"""A lecturer sets homework with a link, and collects the workspaces that students hand in."""
