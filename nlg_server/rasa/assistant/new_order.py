"""A pipeline step, run by Rasa's own Python, that lets a second order start empty without an action server."""

from typing import Any

from rasa.engine.graph import GraphComponent
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.shared.nlu.training_data.message import Message


@DefaultV1Recipe.register(DefaultV1Recipe.ComponentType.ENTITY_EXTRACTOR, is_trainable=False)
class NewOrder(GraphComponent):
    """Gives each of the form's entities no value, which empties its slot."""

    @classmethod
    def create(cls, config: dict[str, Any], model_storage: Any, resource: Any, execution_context: Any) -> "NewOrder":
        return cls()

    def process(self, messages: list[Message]) -> list[Message]:
        for message in messages:
            if message.get("intent", {}).get("name") == "order_tea":
                empty = [{"entity": name, "value": None, "start": 0, "end": 0} for name in ("tea", "size")]
                message.set("entities", empty, add_to_output=True)
        return messages
