"""A PPR model with its preprocessing, as code that scores rows without this program."""
