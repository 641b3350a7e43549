"""The five emotion classifiers of Table II in Firdaus et al."""
