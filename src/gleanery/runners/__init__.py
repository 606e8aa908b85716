"""Where does a function run?

Start with `runner.Runner`: inline, in local processes, or on a Dask `cluster`. `workers.Workers` is the pool of
processes, which survives a task that crashes or hangs.
"""
