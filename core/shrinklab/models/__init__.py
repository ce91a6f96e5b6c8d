"""The mathematics of each model at given hyperparameters. Everything here broadcasts, so it also serves batches."""
