"""Labelling by language models, with prompts built from the rubric."""
