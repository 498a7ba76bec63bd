"""The stages that several kinds of run share: the search, and the confirmation of its modes."""
