version: "3.1"
# Each example is a regular expression. They are anchored, so that "nobody would help" stays free chat.
nlu:
  - intent: show_menu
    examples: |
      - ^menu$
      - ^what can you do
  - intent: switch_persona
    examples: |
      - ^switch persona to
      - switch persona to [Dov](persona)
  - intent: switch_emotion
    examples: |
      - ^switch emotion to
      - switch emotion to [proud](emotion)
  - intent: order_tea
    examples: |
      - ^order tea
      - ^order a tea
  - intent: cancel
    examples: |
      - ^cancel$
      - ^cancel the order
  - regex: persona
    examples: |
      - (?<=^switch persona to ).*[^\s.!]
  - regex: emotion
    examples: |
      - (?<=^switch emotion to )\w+
