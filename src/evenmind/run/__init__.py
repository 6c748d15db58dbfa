"""The steps of a run: plan, record, score and train."""
