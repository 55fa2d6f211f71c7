# The texts, and the answers in the other columns, are model-written.
name: "Demo: toxicity with and without criteria"
items:
  file: posts.csv
  seed: 1
arms:
  - {name: with-criteria, rubric: toxicity-criteria}
  - {name: without-criteria, rubric: toxicity-plain}
labels_per_item: 4
tasks_per_participant: 12
attention_checks: 1
repeats: 1
practice: 1
content_warning: Some of these made-up posts are rude. You can skip any of them.
