"""Language models that run on this machine, or in a Dask pool."""
