"""This package holds sections of pages. They draw a workspace, and send actions to its desk."""
