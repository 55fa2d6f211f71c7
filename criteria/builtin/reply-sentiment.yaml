# The sentiment of replies to a comment, after Berezin et al. 2025 (arXiv 2503.16072).
# The guidelines and examples are model-written, not taken from the paper.
format: 1
name: reply-sentiment
title: Sentiment of replies

guidelines: |
  Each page shows a comment and some replies to it. Say whether each reply is negative, neutral or
  positive, reading it in the light of the topic and the comment.

  A reply can be negative without a rude word. Disagreement, confrontation, complaint, passive
  aggression and veiled put-downs all count as negative. Go by what is meant: sarcastic praise is
  negative, and friendly teasing is not.

fields:
  - {name: topic, shared: true, optional: true}
  - {name: comment, shared: true}
  - reply

questions:
  - name: sentiment
    type: choice
    prompt: What is the sentiment of this reply?
    level: ordinal
    options:
      - name: negative
        value: -1
        description: Disagrees, confronts, complains or puts down, openly or not
      - name: neutral
        value: 0
        description: Asks or informs, and takes no clear side
      - name: positive
        value: 1
        description: Agrees, thanks, praises or joins in the fun

examples:
  - fields:
      topic: Baking bread
      comment: Leave the dough in the fridge overnight and it tastes far better.
      reply: Tried this last week and you're so right. Thank you!
    answers: {sentiment: positive}
    explanation: The reply agrees and gives thanks.
  - fields:
      topic: Baking bread
      comment: Leave the dough in the fridge overnight and it tastes far better.
      reply: Covered or uncovered?
    answers: {sentiment: neutral}
    explanation: A plain question, with no side taken.
  - fields:
      topic: Baking bread
      comment: Leave the dough in the fridge overnight and it tastes far better.
      reply: I don't think that's true. It makes no difference.
    answers: {sentiment: negative}
    explanation: Disagreement is negative, even when it is polite.
  - fields:
      topic: First paintings
      comment: I finished my first portrait today.
      reply: How brave of you to share it in that state.
    answers: {sentiment: negative}
    explanation: It is worded as praise, but it is a veiled put-down.
  - fields:
      topic: Commuting
      comment: The morning train was cancelled again.
      reply: I'm sick of this line. It gets worse every month.
    answers: {sentiment: negative}
    explanation: A complaint is negative, even when it is not aimed at the commenter.
  - fields:
      topic: Pets
      comment: My cat has learned to open the fridge.
      reply: Ha, that little criminal! I love her already.
    answers: {sentiment: positive}
    explanation: “Criminal” is affectionate here, and the reply joins in the fun.
