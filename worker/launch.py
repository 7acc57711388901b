"""The script that is the worker process: it does the job that Blender sends, then waits for Blender to hang up."""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from threading import Event

PACKAGE = "face_puppet"
JOB_MODULES = ("jobs", "generation_job", "training_jobs")


def _jobs_in(module: str) -> dict[str, Callable[..., str]]:
    return dict(import_module(f"{PACKAGE}.worker.{module}").JOBS)


def main() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a crash dump would put the camera's pictures on the disk

    # By its path, since the add-on's folder may have any name, and its neighbours must not be importable.
    spec = spec_from_file_location(PACKAGE, Path(__file__).parent.parent / "__init__.py")
    assert spec
    sys.modules.setdefault(PACKAGE, module_from_spec(spec))

    host = import_module(f"{PACKAGE}.worker.host").Host()
    with host.reporting_failure():
        # Late, so that the panel hears of a library that fails to load, and a job loads only what it needs.
        jobs = next(each for name in JOB_MODULES if host.job.kind in (each := _jobs_in(name)))
        host.send("end", message=jobs[host.job.kind](host, **host.job.fields), failed=False)
    Event().wait()


if __name__ == "__main__":
    main()
