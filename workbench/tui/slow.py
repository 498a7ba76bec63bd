"""The modules that take long to import, most for numpy or pydantic. First use imports one, so use them in threads."""
# mypy: implicit-reexport
# ruff: noqa: F401, I001

from importlib import import_module
from typing import TYPE_CHECKING

_IN_PACKAGE = {
    "assess": "pool",
    "logs": "data data_set",
    "diff": "compare sides",
    "experiments": "statements",
    "findings": "families scope",
    "findings.boxes": "neighbours",
    "remedies": "candidates",
    "report": "box_map contents diff_summary",
    "runs": "ask assess baseline boxes experiment find_modes import_ inputs probe recheck remedy replay retest select "
    "signs",
    "runs.experiment": "as_mode design planning",
    "session": "draft export importing mode_edits own_features promotion recipes setup trust",
}

if TYPE_CHECKING:
    from workbench.assess import pool
    from workbench.logs import data, data_set
    from workbench.diff import compare, sides
    from workbench.experiments import statements
    from workbench.findings import families, scope
    from workbench.findings.boxes import neighbours
    from workbench.remedies import candidates
    from workbench.report import box_map, contents, diff_summary
    from workbench.runs import ask, assess, baseline, boxes, experiment, find_modes, import_, inputs
    from workbench.runs import probe, recheck, remedy, replay, retest, select, signs
    from workbench.runs.experiment import as_mode, design, planning
    from workbench.session import draft, export, importing, mode_edits, own_features, promotion, recipes, setup, trust
else:

    def __getattr__(name: str) -> object:
        if package := next((package for package, names in _IN_PACKAGE.items() if name in names.split()), None):
            return import_module(f"workbench.{package}.{name}")
        raise AttributeError(name)
