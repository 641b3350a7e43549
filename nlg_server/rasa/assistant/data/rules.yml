version: "3.1"
rules:
  # Rasa's default fallback would undo each turn, and the persona would forget it.
  - rule: chat freely
    steps:
      - intent: nlu_fallback
      - action: utter_mien_chat
  - rule: show the menu
    steps:
      - intent: show_menu
      - action: utter_mien_menu
  - rule: switch persona
    steps:
      - intent: switch_persona
      - action: utter_mien_persona
  - rule: switch emotion
    steps:
      - intent: switch_emotion
      - action: utter_mien_emotion
  - rule: start an order
    steps:
      - intent: order_tea
      - action: mien_tea
      - active_loop: mien_tea
  - rule: finish an order
    condition:
      - active_loop: mien_tea
    steps:
      - action: mien_tea
      - active_loop: null
      - slot_was_set:
          - requested_slot: null
      - action: utter_mien_ordered
  - rule: cancel an order
    condition:
      - active_loop: mien_tea
    steps:
      - intent: cancel
      - action: action_deactivate_loop
      - active_loop: null
      - action: utter_mien_cancelled
  - rule: there is no order to change
    condition:
      - active_loop: null
    steps:
      - or:
          - intent: cancel
          - intent: choose
      - action: utter_mien_no_order
