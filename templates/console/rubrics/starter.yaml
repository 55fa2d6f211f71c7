# A line that starts with # is a comment. The preview follows as you type.
name: my-rubric

# What annotators read before they start, in Markdown.
guidelines: |
  Read each text, and judge **how it is said**,
  not whether you agree with it.

# The texts on the page. Each comes from a column of your file.
fields: [text]

questions:
  - name: tone
    type: choice  # or checklist, scale, spans, text
    prompt: What is the tone of this text?
    options:
      - {name: polite, description: Friendly or neutral}
      - {name: rude, description: It mocks or insults}

  - name: evidence
    type: spans
    prompt: Mark the rude words.
    when: {tone: rude}  # asked only then

# Shown in the guidelines, and used for practice.
examples:
  - fields: {text: Only a fool would park there.}
    answers: {tone: rude, evidence: [fool]}
    explanation: It calls the driver a name.
