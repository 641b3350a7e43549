version: "3.1"
intents: [show_menu, switch_persona, switch_emotion, order_tea, choose, cancel]
entities:
  - persona: {influence_conversation: false}
  - emotion: {influence_conversation: false}
  - tea: {influence_conversation: false}
  - size: {influence_conversation: false}

slots:
  # Mien reads these two.
  persona:
    type: any
    mappings: [{type: from_entity, entity: persona}]
  emotion:
    type: any
    mappings: [{type: from_entity, entity: emotion}]
  # The form fills these, and new_order.py empties them.
  tea:
    type: any
    mappings:
      - {type: from_entity, entity: tea}
      - {type: from_text, intent: nlu_fallback, conditions: [{active_loop: mien_tea, requested_slot: tea}]}
  size:
    type: any
    mappings:
      - {type: from_entity, entity: size}
      - {type: from_text, intent: nlu_fallback, conditions: [{active_loop: mien_tea, requested_slot: size}]}

forms:
  mien_tea:
    required_slots: [tea, size]

# Every `mien serve` knows these responses, so their names must never be another assistant's.
responses:
  utter_mien_chat:
    - text: Sorry, I need a moment. Could you say that again shortly?
      metadata: {generate: true, deadline: 50}
  utter_mien_menu:
    - text: Just talk to me, or say "switch persona to Dov", "switch emotion to proud" (or "auto") or "order tea".
      buttons:
        - {title: Order tea, payload: '/order_tea{{"tea": null, "size": null}}'}
  utter_mien_persona:
    - channel: queue  # The shell.
      text: You are now talking to {persona}.
      metadata: {confirms: persona}
    - text: "{persona} will answer, unless your app chooses the persona. On Discord, use /persona set."
      metadata: {confirms: persona}
  utter_mien_emotion:
    - condition: [{type: slot, name: emotion, value: auto}]
      text: I'll choose a fitting emotion each time.
    - text: I'll sound {emotion} from now on.
      metadata: {confirms: emotion}
  utter_ask_mien_tea_tea:
    - text: Which tea would you like?
      metadata: {rephrase: true}
  utter_ask_mien_tea_size:
    - text: What size would you like your {tea}?
      metadata: {rephrase: true}
      buttons:
        - {title: Small, payload: '/choose{{"size": "small"}}'}
        - {title: Large, payload: '/choose{{"size": "large"}}'}
  utter_mien_ordered:
    - text: Your {size} {tea} will be ready in 5 minutes.
      metadata: {rephrase: true}
  utter_mien_cancelled:
    - text: The order is cancelled.
      metadata: {rephrase: true}
  utter_mien_no_order:
    - text: No order is open. Say "order tea" to start one.

session_config:
  session_expiration_time: 60
  carry_over_slots_to_new_session: true
