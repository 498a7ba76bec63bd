"""The search for rules in a family, whose cases can be drawn: every value is cut into bins on a grid."""
