"""Studies, items, participants, assignment, labels, gold and export."""
