"""How does a live engine stay current with nobody watching?

`daemon.Daemon` works in `rounds`, each of which crawls and publishes, and rests in between. Other threads steer it
through `control`.
"""
