"""The application layer: the pass and the queries, which join sources, store, ratings, predictor and report."""
