"""What the search assumes of a target before it has measured anything, each with its reason."""

# How often a weakness fails. One that fails much less often is hard to prove within a budget, so the search starts by
# looking for sharp ones, and `Sharpness` corrects it as regions are mapped.
INSIDE_RATE = 0.75
TARGET_WEIGHT = 12  # the verdicts that this guess is worth: about what one region gives
FAMILY_WEIGHT = 30  # the verdicts that the target's rate is worth in one family, since its weaknesses tend to be alike
REGION_WEIGHT = 24  # the same for a family's rate in a region, whose own count is flattered by the fit of its edges
# Under the first rate a region would spread over noise. Over the second, one lucky pass would cut it in two.
FAINTEST, SHARPEST = 0.5, 0.93
LEAST_GAP = 0.2  # a region that fails less far above its family is not worth a mode
STRAY_RATE = 0.1  # a failure outside may belong to another weakness, so it must not pull a region out to it

# Log-odds of "a weakness" against "noise" at which a lead is settled. A false region costs some thirty calls
# and a dropped lead only one more draw, so promoting takes more: 25 to one, against 7 to one.
PROMOTE, DROP = 3.2, -2.0
# The share of a weakness's failures that repeat one symptom. The rest may have any, as stray failures do.
SAME_SYMPTOM = 0.75

# The shares of a family that a weakness may cover. Any draws meet a wider one, and no budget maps a rarer one.
WIDEST, RAREST = 0.1, 0.003
