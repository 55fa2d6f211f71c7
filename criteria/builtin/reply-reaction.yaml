# How replies receive a comment, after Berezin et al. 2025 (arXiv 2503.16072).
# The guidelines and examples are model-written, not taken from the paper.
format: 1
name: reply-reaction
title: Reactions to a comment

guidelines: |
  Each page shows a comment and some replies to it. For each reply, say how it reacts.
  Judge the reply's reaction, not whether you like the comment or the reply.

  1. **Does the reply take a side?** If it only asks, informs or changes the subject, it is neutral.
  2. **For or against?** Go by what is meant: sarcastic praise is an objection.
  3. **Towards what?** Either the *comment* (what it says, how it says it, or its author) or the
     *subject* (the person, thing or event that the comment talks about).

  If a reply reacts to both, choose the reaction that it expresses more strongly.

fields:
  - {name: topic, shared: true, optional: true}
  - {name: comment, shared: true}
  - reply

questions:
  - name: reaction
    type: choice
    prompt: How does this reply react?
    options:
      - name: approval_comment
        label: Approves of the comment
        description: Backs the comment itself
      - name: approval_subject
        label: Approves of the subject
        description: Backs what the comment talks about
      - name: neutral
        description: Takes no clear side on either
      - name: condemnation_comment
        label: Condemns the comment
        description: Objects to the comment itself
      - name: condemnation_subject
        label: Condemns the subject
        description: Objects to what the comment talks about

derived:
  # The paper does not print its mapping from five labels to three. This is the literal one.
  - name: sentiment
    of: reaction
    level: ordinal
    map:
      approval_comment: 1
      approval_subject: 1
      neutral: 0
      condemnation_comment: -1
      condemnation_subject: -1
    labels: {-1: Negative, 0: Neutral, 1: Positive}
  # This one counts only reactions to the comment itself.
  - name: stance
    of: reaction
    level: ordinal
    map:
      approval_comment: 1
      approval_subject: 0
      neutral: 0
      condemnation_comment: -1
      condemnation_subject: 0
    labels: {-1: Against, 0: Neither, 1: For}

main_outcome: sentiment

examples:
  - fields:
      topic: Library opening hours
      comment: The council is closing the library on Sundays, the only day some of us can go.
      reply: Well said. I'm glad someone finally pointed this out.
    answers: {reaction: approval_comment}
    explanation: The reply praises what the commenter said.
  - fields:
      topic: Library opening hours
      comment: The council is closing the library on Sundays, the only day some of us can go.
      reply: What a shameful decision. This council gets worse every year.
    answers: {reaction: condemnation_subject}
    explanation: The anger is at the council, which the comment talks about, not at the comment.
  - fields:
      topic: Library opening hours
      comment: The council is closing the library on Sundays, the only day some of us can go.
      reply: Does anyone know when this starts?
    answers: {reaction: neutral}
    explanation: A plain question, with no side taken.
  - fields:
      topic: Good neighbours
      comment: A man on our street repairs children's bikes for free every weekend.
      reply: He sounds wonderful. Every town needs someone like him.
    answers: {reaction: approval_subject}
    explanation: The praise is for the man, not for the comment.
  - fields:
      topic: Good neighbours
      comment: A man on our street repairs children's bikes for free every weekend.
      reply: Stop making up stories for attention.
    answers: {reaction: condemnation_comment}
    explanation: The reply attacks the comment and its author.
  - fields:
      topic: Saving money
      comment: If your rent is too high, just buy a house.
      reply: Brilliant advice. Why did none of us think of that?
    answers: {reaction: condemnation_comment}
    explanation: The praise is sarcastic, so the reply objects to the comment.
