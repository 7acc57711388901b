"""The worker process: does the job that Blender sends, then waits for Blender to hang up."""

from threading import Event

from .link import Link

link = Link()
with link.reporting_failure():
    # Late, so that the panel hears of a library that fails to load.
    from .jobs import JOBS

    if link.job.kind not in JOBS:
        from .training_jobs import JOBS

    link.send("end", message=JOBS[link.job.kind](link, **link.job.fields), failed=False)
Event().wait()
