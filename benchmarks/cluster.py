"""How a build scales on Dask: python -m benchmarks.cluster SAVED_SITE [--pages N]

Each Dask worker is held to one core. Linux only, with at least two cores.
"""

import argparse
import os
import shutil
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.mixed_web import MixedWeb, real_pages
from gleanery import Project
from gleanery.runners import cluster
from gleanery.settings.file import edit
from tests.services import Dask, Processes


def build(project: Project, address: str | None) -> tuple[float, float]:
    """The seconds of a build from the archive alone, and how many of them it spent waiting for the cluster."""
    for folder in (project.folder.derived, project.folder.snapshots):
        shutil.rmtree(folder, ignore_errors=True)
    waited, plain_map = 0.0, cluster.Cluster.map

    def timed_map(self: cluster.Cluster, *arguments: Any) -> list[Any]:
        nonlocal waited
        waited -= time.perf_counter()
        results = plain_map(self, *arguments)
        waited += time.perf_counter()
        return results

    cluster.Cluster.map = timed_map
    start = time.perf_counter()
    project.build(cluster=address)
    cluster.Cluster.map = plain_map
    return time.perf_counter() - start, waited


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    parser.add_argument("--pages", type=int, default=24_000)
    options = parser.parse_args()
    cores = sorted(os.sched_getaffinity(0))[:2]
    os.sched_setaffinity(0, cores)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as scratch, Processes(Path(scratch)) as processes:
        project = Project.init(Path(scratch, "project"))
        with edit(project.folder.settings) as settings:
            settings["archive"] = {"file_mib": 8}
        web = MixedWeb(real_pages([options.site]), options.pages, 600)
        project.add([web.write(Path(scratch, "pages.warc.gz"), range(options.pages))])
        local, _ = build(project, None)
        print(f"local pool   {local:5.1f} s", flush=True)

        dask, runs = Dask(processes), []
        for core in cores:
            dask.add_worker(prefix=["taskset", "--cpu-list", core])
            runs.append(build(project, dask.address))
            total, parallel = runs[-1]
            print(f"{len(runs)} on Dask    {total:5.1f} s, of which {parallel:.1f} s in parallel stages", flush=True)
    (one_total, one_parallel), (two_total, two_parallel) = runs
    print(f"Two workers run the parallel stages {one_parallel / two_parallel:.2f}x as fast as one")
    print(f"The serial share of a one-worker build is {1 - one_parallel / one_total:.0%}")
    print(f"Dask takes {two_total / local:.2f}x the time of the local pool")


if __name__ == "__main__":
    main()
