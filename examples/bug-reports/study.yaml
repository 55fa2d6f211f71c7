name: bugs
items: {file: reports.csv}
arms:
  - {name: pilot, rubric: rubric.yaml}
labels_per_item: 3
content_warning: ""
