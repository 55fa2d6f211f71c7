"""Reports that help to improve a rubric, and to plan the study that tests it."""
