"""A reliability profile as part of a document."""

from collections.abc import Iterator

from workbench.core.profile import CONSISTENCY, MEASURES, Dimension, Profile
from workbench.report.blocks import Block, Paragraph, Table


def section(profile: Profile) -> Iterator[Block]:
    def row(dimension: Dimension) -> tuple[str, ...]:
        composite, sure, unsure = (f"{dimension.mean(name).value:.2f}" for name in ("composite", *MEASURES[-2:]))
        steady = " ".join(f"{dimension.mean(name).value:.2f}" for name in CONSISTENCY)
        gap = "n/a" if dimension.calibration_error is None else f"{dimension.calibration_error:.2f}"
        verified = f"{dimension.tally.pass_rate.total} of {len(dimension.probes)}"
        return dimension.name, dimension.shown_accuracy, composite, verified, steady, sure, unsure, gap

    header = ("dimension", "accuracy", "composite", "verified", "consistency", "confidence", "uncertainty", "ECE")
    listed = [profile.overall, *profile.dimensions] if len(profile.dimensions) > 1 else [profile.overall]
    yield Table([header, *map(row, listed)])
    legend = "Consistency is Jaccard, semantic and structural. ECE is the mean gap between confidence and accuracy."
    yield Paragraph(" ".join([legend, *profile.notes]), muted=True)
