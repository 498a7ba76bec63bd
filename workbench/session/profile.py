"""Keeps and reads a session's profile. Verdicts are read afresh, so that labels and rechecks count."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

from workbench.core.profile import CONSISTENCY, MEASURES, Dimension, Probe, Profile, Sampled, Weights
from workbench.core.stats import Estimate, Rate
from workbench.report.blocks import Block, Paragraph, Table
from workbench.runs import control
from workbench.store import outcomes, settings
from workbench.store.file import Store


def keep(store: Store, sampled: Sampled, profile: Profile | None = None) -> None:
    with store.writing():
        settings.put_analysis(store, "sampled", "", asdict(sampled))
        if profile:
            settings.put_analysis(store, "profile", "", asdict(profile))


def sampled(store: Store) -> Sampled | None:
    kept = settings.analysis(store, "sampled")
    return Sampled(**kept | {"estimate": Estimate(**kept["estimate"])}) if kept else None


def read(store: Store) -> Profile | None:
    if not (kept := settings.analysis(store, "profile")):
        return None
    verdicts = outcomes.verdicts(store, [each["id"] for each in kept["probes"]])
    probes = [replace(Probe(**each), verdict=verdicts.get(each["id"], "unverified")) for each in kept["probes"]]
    return Profile(probes, kept["sources"], Weights(**kept["weights"]), kept["logprobs"], Rate(**kept["parity"]))


def probe_dimension(store: Store, dimension: Dimension, profile: Profile, budget: int) -> int:
    sources, held = profile.sources[dimension.name], settings.families(store)
    spec = {"families": [each for each in sources if each in held], "data": [e for e in sources if e not in held]}
    if spec["data"] and len(profile.dimensions) > 1:
        spec["seeds"] = settings.analysis(store, "dimensions")[dimension.name]
    return control.submit(store, "probe", {**spec, "strategy": "mcts", "budget": budget}, budget)


def described(dimension: Dimension) -> dict[str, Any]:
    return {
        "name": dimension.name,
        **asdict(dimension.tally),
        "accuracy": asdict(dimension.accuracy) if dimension.tally.pass_rate.total else None,
        **{name: asdict(dimension.mean(name)) for name in (*MEASURES, "composite")},
        "calibration_error": dimension.calibration_error,
    }


def as_json(store: Store) -> dict[str, Any]:
    few, profile = sampled(store), read(store)
    found: dict[str, Any] = asdict(few) if few else {}
    if profile:
        found |= {
            "overall": described(profile.overall),
            "dimensions": [described(each) for each in profile.dimensions],
            "calibration": [
                {"confidence": c, "passed": r.count, "total": r.total} for c, r in profile.overall.calibration
            ],
            "confidence_from": "logprobs" if profile.logprobs else "samples",
            "weights": asdict(profile.weights),
            "parity": {"same": profile.parity.count, "total": profile.parity.total},
            "by_probe": [asdict(each) for each in profile.probes],
        }
    return found


def accuracy(dimension: Dimension) -> str:
    return str(dimension.accuracy) if dimension.tally.pass_rate.total else "n/a"


def blocks(profile: Profile) -> Iterator[Block]:
    def row(dimension: Dimension) -> tuple[str, ...]:
        composite, sure, unsure = (f"{dimension.mean(name).value:.2f}" for name in ("composite", *MEASURES[-2:]))
        steady = " ".join(f"{dimension.mean(name).value:.2f}" for name in CONSISTENCY)
        gap = "n/a" if dimension.calibration_error is None else f"{dimension.calibration_error:.2f}"
        verified = f"{dimension.tally.pass_rate.total} of {len(dimension.probes)}"
        return dimension.name, accuracy(dimension), composite, verified, steady, sure, unsure, gap

    header = ("dimension", "accuracy", "composite", "verified", "consistency", "confidence", "uncertainty", "ECE")
    listed = [profile.overall, *profile.dimensions] if len(profile.dimensions) > 1 else [profile.overall]
    yield Table([header, *map(row, listed)])
    legend = "Consistency is Jaccard, semantic and structural. ECE is the mean gap between confidence and accuracy."
    yield Paragraph(" ".join([legend, *profile.notes]), muted=True)
