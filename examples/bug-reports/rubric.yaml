# Model-written, for the tutorial.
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
      - {name: steps, points: 1, description: It says how to make the bug happen}
      - {name: result, points: 1, description: It says what went wrong}
      - {name: version, points: 1, description: It names a version of the app}
derived:
  - {name: completeness, points: parts, show: true}
  - {name: ready, all: {completeness: {at_least: 3}}, show: true}
examples:
  - fields: {report: "In 2.0, open a note and press Print. The page comes out blank."}
    answers: {parts: [steps, result, version]}
    explanation: Someone else could see the same fault from this alone.
