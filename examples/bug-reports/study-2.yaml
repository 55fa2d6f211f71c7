name: bugs-2
items: {file: reports.csv}
arms:
  - {name: revised, rubric: rubric-2.yaml}
labels_per_item: 3
practice: 2
attention_checks: 1
content_warning: ""
