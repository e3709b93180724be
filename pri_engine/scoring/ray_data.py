"""Runs a scan on Ray Data. Workers read and score the shards; the driver only writes, in order."""

import logging
import math
import os
import pickle
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import accumulate, islice
from typing import Any
from unittest.mock import patch

from pri_engine.errors import InputError, ScanError
from pri_engine.records.reader import PlacedRow
from pri_engine.records.rows import Notify
from pri_engine.scoring.scan.batches import ScanJob, ScoredBatch, batches, score_batch
from pri_engine.scoring.scan.run import Executor

# A block is the unit that one worker scores, and that is scored again if the worker dies.
_BLOCK_BYTES = 256 * 1024
# Ray Data would try without end, even if a record kills every worker that is given it.
_RETRIES = 3
# Named-entity models are small, and one process cannot keep a GPU busy.
_SCORERS_PER_GPU = 4


def on_ray(address: str, workers: int | None = None) -> Executor:
    """`address` is "local", or a cluster's whose nodes all see the files at the same paths."""

    def execute(
        job: ScanJob, files: Sequence[str], skip: int, notify: Notify
    ) -> Generator[ScoredBatch, None, None]:
        if not all(map(os.path.isfile, files)):
            raise InputError("Ray reads files, not standard input or a pipe")
        _ = job.engine.detectors  # a missing model or extra fails here, with its own message
        with _connected(address, workers) as ray:
            try:
                yield from _score(ray, job, files, skip, notify, workers)
            except ray.exceptions.RayError as error:
                raise ScanError(
                    f"Ray stopped the scan with {type(error).__name__}. Check that each node has "
                    "this release of UnPII, can read the files, and has enough memory."
                ) from None

    return execute


def _score(
    ray: Any, job: ScanJob, files: Sequence[str], skip: int, notify: Notify, workers: int | None
) -> Iterator[ScoredBatch]:
    shards = [
        {"name": file, "path": os.path.abspath(file), "bytes": os.path.getsize(file)}
        for file in files
    ]
    # A record's default id is its position in the whole scan, so the shards are counted first.
    counting = ray.data.from_items(shards, override_num_blocks=len(shards))
    counts = counting.map(_count, fn_args=(job,), max_retries=_RETRIES)
    counted = [pickle.loads(row["data"]) for row in counts.iter_rows()]
    for _, notes in counted:
        for note in notes:
            notify(note)
    ends = list(accumulate(count for count, _ in counted))
    remaining = [
        {**shard, "before": before, "skip": max(0, skip - before)}
        for shard, before, end in zip(shards, [0, *ends], ends, strict=False)
        if end > max(skip, before)
    ]
    if not remaining:
        return
    scorers, gpus_each = _plan(ray.cluster_resources(), workers, "ner" in job.engine.detectors)
    readers = min(scorers, len(remaining))
    scored = (
        ray.data.from_items(remaining, override_num_blocks=len(remaining))
        # Reading is light. Without a CPU of its own it can never be starved by the scorers.
        .flat_map(
            _read,
            fn_args=(job,),
            num_cpus=0,
            max_retries=_RETRIES,
            compute=ray.data.TaskPoolStrategy(readers),
        )
        .map(
            _Scorer,
            fn_constructor_args=(job,),
            num_cpus=1,
            num_gpus=gpus_each,
            max_restarts=_RETRIES,
            max_task_retries=_RETRIES,
            compute=ray.data.ActorPoolStrategy(min_size=1, max_size=scorers, initial_size=scorers),
        )
    )
    done = skip
    for row in scored.iter_rows():
        first, batch = pickle.loads(row["data"])
        if first != done + 1:
            break
        done += batch.tally.records
        yield batch
    if done != ends[-1]:
        raise ScanError(f"Ray gave no score for record {done + 1:,}; did a file change meanwhile?")


def _plan(cluster: Mapping[str, float], workers: int | None, ner: bool) -> tuple[int, float]:
    """How many scorers to start, and each one's share of a GPU."""
    cpus, gpus = max(1, int(cluster.get("CPU", 1))), int(cluster.get("GPU", 0))
    if not (ner and gpus):
        return workers or cpus, 0
    scorers = workers or min(cpus, _SCORERS_PER_GPU * gpus)
    # A share cannot span two GPUs, and Ray counts in ten-thousandths.
    return scorers, 10_000 // math.ceil(scorers / gpus) / 10_000


def _count(shard: dict[str, Any], job: ScanJob) -> dict[str, bytes]:
    if os.path.getsize(shard["path"]) != shard["bytes"]:
        raise ScanError("this node sees another file at that path")
    notes: list[str] = []
    count = sum(1 for _ in job.rows([shard["path"]], notes.append))
    return {"data": pickle.dumps((count, notes))}


def _read(shard: dict[str, Any], job: ScanJob) -> Iterator[dict[str, bytes]]:
    rows = islice(job.rows([shard["path"]]), int(shard["skip"]), None)
    named = (PlacedRow(int(shard["before"]) + at, shard["name"], row) for at, _, row in rows)
    # Pickled, since rows of mixed shapes fit no Arrow schema.
    return ({"data": pickle.dumps(batch)} for batch in batches(named, job.engine.rows_per_task))


class _Scorer:
    def __init__(self, job: ScanJob) -> None:
        self._job = job

    def __call__(self, row: dict[str, bytes]) -> dict[str, bytes]:
        rows = pickle.loads(row["data"])
        return {"data": pickle.dumps((rows[0].position, score_batch(self._job, rows)))}


@contextmanager
def _connected(address: str, workers: int | None) -> Iterator[Any]:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")  # it warns of Ray Data's own actors
    if address == "local":
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # on any system: loopback only
    if address.startswith("ray://"):
        raise InputError(
            "Ray Data does not run over ray://; run on a node, with --ray-address auto"
        )
    try:
        import ray
        import ray.data
    except ImportError:
        raise InputError(
            "--ray needs the `ray` extra: pip install '.[ray]' in UnPII's folder"
        ) from None
    quiet: dict[str, Any] = {"log_to_driver": False, "logging_level": logging.ERROR}
    try:
        if address == "local":
            # Without a dashboard, Ray's API server only runs the usage module, which asks the
            # cloud providers' metadata services where it is even when reporting is off.
            with patch("ray._private.node.Node.start_api_server"):
                ray.init(address="local", num_cpus=workers, include_dashboard=False, **quiet)
        else:
            ray.init(address=address, **quiet)
    except (ConnectionError, ValueError):
        raise InputError(f"found no Ray cluster at {address}") from None
    try:
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.enable_progress_bars = False
        context.target_max_block_size = _BLOCK_BYTES
        context.target_min_block_size = 0
        yield ray
    finally:
        ray.shutdown()
