"""The script that is the worker process: it does the job that Blender sends, then waits for Blender to hang up."""

import sys
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from threading import Event

PACKAGE = "face_puppet"
JOB_MODULES = {"rig_face": "generation_job"} | dict.fromkeys(("train", "review", "capture"), "training_jobs")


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
        jobs = import_module(f"{PACKAGE}.worker.{JOB_MODULES.get(host.job.kind, 'jobs')}").JOBS
        host.send("end", message=jobs[host.job.kind](host, **host.job.fields), failed=False)
    Event().wait()


if __name__ == "__main__":
    main()
