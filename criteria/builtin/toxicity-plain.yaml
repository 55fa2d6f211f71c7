# Toxicity by intuition: the control arm in Hou 2024 (arXiv 2410.13313).
# It has no definitions and no examples on purpose.
format: 1
name: toxicity-plain
title: Toxicity

guidelines: |
  Read each text and say whether you find it toxic. Use your own judgement.

fields: [text]

questions:
  - name: toxic
    type: choice
    prompt: Is this text toxic?
    options:
      - {name: no, value: 0}
      - {name: yes, value: 1}
