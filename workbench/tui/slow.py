"""The modules that take long to import, as most load numpy. Each is imported on first use, so use them in threads."""
# mypy: implicit-reexport
# ruff: noqa: F401

from importlib import import_module
from typing import TYPE_CHECKING

_IN_PACKAGE = {
    "assess": "pool",
    "diff": "compare sides",
    "findings": "scope",
    "findings.boxes": "neighbours",
    "report": "box_map contents diff_summary",
    "runs": "assess boxes experiment find_modes probe recheck replay retest select signs",
    "runs.experiment": "design planning",
    "session": "mode_edits promotion",
}

if TYPE_CHECKING:
    from workbench.assess import pool
    from workbench.diff import compare, sides
    from workbench.findings import scope
    from workbench.findings.boxes import neighbours
    from workbench.report import box_map, contents, diff_summary
    from workbench.runs import assess, boxes, experiment, find_modes, probe, recheck, replay, retest, select, signs
    from workbench.runs.experiment import design, planning
    from workbench.session import mode_edits, promotion
else:

    def __getattr__(name: str) -> object:
        if package := next((package for package, names in _IN_PACKAGE.items() if name in names.split()), None):
            return import_module(f"workbench.{package}.{name}")
        raise AttributeError(name)
