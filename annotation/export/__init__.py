"""A study's items, labels and gold as tables for `tabular.write`, read as they are written."""

from annotation.export.choosing import export_table

__all__ = ["export_table"]
