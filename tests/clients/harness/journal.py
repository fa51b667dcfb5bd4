"""The pytest plugin through which `cargo xtask compat` follows a run.

It leaves out the tests that the journal has a result for, and adds a line of JSON to the journal
before and after each of the others. `xtask/src/compat/clients/journal.rs` reads those.
"""

import ctypes
import json
import os
import time
import zlib
from pathlib import Path

import pytest

# The errors after which every call in the context fails.
STICKY_ERRORS = {700, 702, 710, 714, 715, 716, 717, 718, 719}


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--journal", type=Path, required=True)
    parser.addoption("--only", default="", help="run only the tests with this in their names")
    parser.addoption("--sample", type=int, help="run only so many tests, always the same")


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(Journal(config.getoption("journal")))


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.launch_log = Path(os.environ["ZLUDA_LAUNCH_LOG"])
        self.broken_files: dict[str, tuple[str, str]] = {}
        self.result = ("passed", "")
        self.start = 0.0

    def write(self, event: str, **fields: object) -> None:
        with self.path.open("a") as journal:
            journal.write(json.dumps({"event": event, **fields}) + "\n")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self.broken_files[report.nodeid] = (report.outcome, reason_for(report))

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> None:
        names = sorted({item.nodeid for item in items}, key=lambda name: zlib.crc32(name.encode()))
        names = [*names[: config.getoption("sample")], *self.broken_files]
        wanted = {name for name in names if config.getoption("only") in name}
        events = map(json.loads, self.path.read_text().splitlines())
        due = wanted - {event["test"] for event in events if event["event"] == "ended"}
        self.write("collected", tests=sorted(names), due=len(due))
        items[:] = [item for item in items if item.nodeid in due]
        for name in due & self.broken_files.keys():
            outcome, reason = self.broken_files[name]
            self.write("ended", test=name, outcome=outcome, reason=reason)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.result, self.start = ("passed", ""), time.monotonic()
        self.write("started", test=nodeid)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.passed or self.result[0] == "failed":
            return
        if report.failed:
            self.result = ("failed", reason_for(report))
            # The report at the end of the run is lost if the process is.
            print(f"\n{report.nodeid}\n{report.longreprtext}\n{report.capstderr}", flush=True)
        elif hasattr(report, "wasxfail"):
            self.result = ("disowned", report.wasxfail)
        elif not isinstance(report, pytest.SubtestReport):
            self.result = ("skipped", reason_for(report))

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        outcome, reason = self.result
        seconds, launches = time.monotonic() - self.start, self.take_launches()
        self.write(
            "ended", test=nodeid, outcome=outcome, reason=reason, seconds=seconds, launches=launches
        )
        if outcome != "passed" and context_is_dead():
            pytest.exit("the next test needs a new process")

    def take_launches(self) -> int:
        with self.launch_log.open("a+b") as log:
            log.seek(0)
            count = sum(not line.startswith(b"#") for line in log)
            log.truncate(0)
        return count


def reason_for(report: pytest.CollectReport | pytest.TestReport) -> str:
    if isinstance(report.longrepr, tuple):
        return report.longrepr[2].removeprefix("Skipped: ")
    crash = getattr(report.longrepr, "reprcrash", None)
    text = crash.message if crash else report.longreprtext.strip().rpartition("\n")[2]
    return " ".join(text.split())[:300]


def context_is_dead() -> bool:
    return ctypes.CDLL("libcuda.so.1").cuCtxSynchronize() in STICKY_ERRORS
