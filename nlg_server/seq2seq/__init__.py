"""The recurrent generator of Firdaus et al. (2020), with the affective embeddings of Asghar et al. (2018)."""
