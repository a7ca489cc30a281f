"""Workspaces are kept on disk as they change, so that a restart loses nothing."""
