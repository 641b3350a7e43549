"""The ranker: sampling the generator, and fitting to a judge's scores of what it wrote."""
