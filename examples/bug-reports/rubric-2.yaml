# Model-written, for the tutorial: rubric.yaml with a sharper `steps` and a second example.
name: bug-report
title: Is this bug report ready to work on?
guidelines: |
  Judge **what the report says**, not how bad the bug is. Tick each part that it has.
fields: [report]
questions:
  - name: parts
    type: checklist
    prompt: Which parts does it have?
    rows:
      - {name: steps, points: 1, description: It names what to open or press}
      - {name: result, points: 1, description: It says what went wrong}
      - {name: version, points: 1, description: It names a version of the app}
derived:
  - {name: completeness, points: parts, show: true}
  - {name: ready, all: {completeness: {at_least: 3}}, show: true}
examples:
  - fields: {report: "In 2.0, open a note and press Print. The page comes out blank."}
    answers: {parts: [steps, result, version]}
    explanation: Someone else could see the same fault from this alone.
  - fields: {report: "Since 2.2 the app closes when I work on my lists."}
    answers: {parts: [result, version]}
    explanation: “When I work on my lists” is an occasion. It does not say what to press.
