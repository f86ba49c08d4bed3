"""The results folder: saving, loading, earlier formats, and the study that repeats a run."""
