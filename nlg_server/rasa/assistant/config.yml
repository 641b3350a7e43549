# Phrases instead of a trained classifier: it trains in seconds, and anything else is free chat.
recipe: default.v1
assistant_id: mien
language: en
pipeline:
  - name: WhitespaceTokenizer
  - name: RegexEntityExtractor
    use_word_boundaries: false
  - name: KeywordIntentClassifier
    case_sensitive: false
  - name: new_order.NewOrder
  - name: FallbackClassifier
    threshold: 0.5
policies:
  - name: RulePolicy
