# The threads, and each reply's reaction, are model-written. Their dates, upvotes and toxicity
# scores are made up.
name: "Demo: how replies receive a comment"
items:
  file: threads.jsonl
  seed: 1
arms:
  - {name: five-way, rubric: reply-reaction}
labels_per_item: 4
tasks_per_participant: 4
attention_checks: 1
content_warning: Some of these made-up replies are rude. You can skip any thread.
