"""Which parts of a job should a device hand to a server, to spend the least energy and finish no later?

`jobs.Job` is the model of time and energy, and `solver.solve` finds its best placement. `scenario` makes jobs from a
graph of cycles and bits, for several devices. Energy is always modelled, as time multiplied by an assumed power.
"""
