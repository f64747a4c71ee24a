"""Training.

`command.train` is `seasift train`: Ray Data loads the examples, Ray Train runs the workers and
MLflow keeps the record. `fitting.train_on` trains on a list of examples in the calling process,
with none of those, and returns the weights: it suits training afresh for each fold.
"""
