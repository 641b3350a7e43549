"""The operator's front: the command line, settings and the review page."""
