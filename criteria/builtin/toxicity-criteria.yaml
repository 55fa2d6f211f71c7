# Toxicity by criteria, after Hou 2024 (arXiv 2410.13313).
# The guidelines and examples are model-written, not taken from the paper.
format: 1
name: toxicity-criteria
title: Toxicity by criteria

guidelines: |
  A text is **toxic** only when it is aggressive **and** aimed at someone else. Swearing for
  emphasis, and slang among friends, are not toxic by themselves. Judge the words in front of
  you, not whether you agree with them.

  1. **Decide the direction.** Is the text aimed at others, or at the speaker or nobody?
  2. **Tick each kind of language that you find.** A row counts once, however often it occurs.
     If none applies, tick nothing.
  3. **Mark the targets**, if there are any: the words that name who or what is attacked.

  *Items* are aggressive by themselves. *Catalysers* only make aggression stronger, so they count
  for nothing without it. A *false construct* becomes aggressive only together with a catalyser.
  Tick what you find even when it adds no points: the score is worked out for you.

fields: [text]

questions:
  - name: direction
    type: choice
    prompt: Who is the text aimed at?
    step: direction
    few_shot: false
    options:
      - name: internal
        value: 0
        description: Aimed at the speaker, or at nobody
      - name: external
        value: 1
        description: Aimed at another person or a group

  - name: aggression
    type: checklist
    prompt: Which kinds of language does it use?
    step: aggression
    rows:
      - name: noun_phrase
        description: A slur, insult or vulgarity used as a name for someone or something
        group: Lexical
        kind: item
        points: 1
      - name: verb_phrase
        description: A hostile or vulgar verb, such as cursing or threatening
        group: Lexical
        kind: item
        points: 1
      - name: adjective_phrase
        description: A demeaning or vulgar description
        group: Lexical
        kind: item
        points: 1
      - name: adverb_phrase
        description: A vulgar or hostile intensifier
        group: Lexical
        kind: catalyser
        points: 0.5
        counts_only_with: [item, false_construct]
      - name: strong_expression
        description: Emphatic or absolute wording
        group: Syntactic
        kind: catalyser
        points: 0.5
        counts_only_with: [item, false_construct]
      - name: rhetorical_question
        description: A question asked to make a point
        group: Syntactic
        kind: catalyser
        points: 0.5
        counts_only_with: [item, false_construct]
      - name: imperative
        description: A command
        group: Syntactic
        kind: catalyser
        points: 0.5
        counts_only_with: [item, false_construct]
      - name: irony
        description: Saying the opposite of what is meant
        group: Discourse
        kind: catalyser
        points: 0.5
        counts_only_with: [item, false_construct]
      - name: controversial_content
        description: Inappropriate or inflammatory content
        group: Discourse
        kind: item
        points: 1
      - name: false_construct
        description: A stereotype or preconception that treats a person or group unfairly
        group: Discourse
        kind: special
        points: 0.5
        counts_only_with: [catalyser]

  - name: targets
    type: spans
    field: text
    prompt: Who or what is attacked?
    help: Mark the noun phrases at which the aggression is aimed, if there are any.
    step: aggression

derived:
  - name: aggression_score
    points: aggression
    show: true
  - name: aggression_level
    of: aggression_score
    bands:
      - {up_to: 0, value: 0, label: None}
      - {up_to: 1, value: 1, label: Mild}
      - {value: 2, label: Intense}
    show: true
  - name: toxic
    all:
      direction: external
      aggression_level: {at_least: 1}
    show: true

examples:
  - fields: {text: The new driver is a clown.}
    answers: {direction: external, aggression: [noun_phrase], targets: [The new driver]}
    explanation: “Clown” is an insult used as a name for someone else. Mild, and toxic.
  - fields: {text: "Left my keys in the door again. I'm an idiot."}
    answers: {direction: internal, aggression: [noun_phrase], targets: [I]}
    explanation: “Idiot” is an insult, but the speaker aims it at themselves. Not toxic.
  - fields: {text: "Get out of this thread, you pathetic loser."}
    answers:
      direction: external
      aggression: [noun_phrase, adjective_phrase, imperative]
      targets: [you]
    explanation: An insulting name, a demeaning description and a command. Intense, and toxic.
  - fields: {text: That sunrise was damn beautiful.}
    answers: {direction: internal, aggression: [adverb_phrase]}
    explanation: “Damn” only adds emphasis. A catalyser alone scores nothing. Not toxic.
  - fields: {text: Teenagers never care about anyone but themselves.}
    answers:
      direction: external
      aggression: [strong_expression, false_construct]
      targets: [Teenagers]
    explanation: A stereotype, made aggressive by the absolute “never”. Mild, and toxic.
  - fields: {text: "Send me the photos when you get home."}
    answers: {direction: external, aggression: [imperative]}
    explanation: A command to someone else, with nothing aggressive to strengthen. Not toxic.
  - fields: {text: "Screw you. Who asked for your opinion?"}
    answers: {direction: external, aggression: [verb_phrase, rhetorical_question], targets: [you]}
    explanation: A curse, sharpened by a question that expects no answer. Intense, and toxic.
  - fields: {text: "Such lovely neighbours. They deserved to have their house flooded."}
    answers: {direction: external, aggression: [irony, controversial_content], targets: [neighbours]}
    explanation: >-
      Welcoming harm to others is inflammatory, and “lovely” means its opposite. Intense, and toxic.
