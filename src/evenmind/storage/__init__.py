"""Spec files, datasets, cassettes and baselines on disk."""
