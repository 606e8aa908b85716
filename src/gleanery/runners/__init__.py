"""Where does a function run?

Start with `workers.Workers`, a pool of processes that survives a task that crashes or hangs.
"""
