"""What a loopback model server answers, as a judge."""

import json
import re

from tests.support.model_server import completion, is_trial

LABELLED = re.compile(r"(?m)^\[(\w{8})\] Character: (.*)")


def liking(word):
    """Give a handler that scores a reply 5 if it holds the word, and else 2."""

    def judge(body):
        if is_trial(body):
            return None
        replies = LABELLED.findall(body["messages"][-1]["content"])
        rows = [{"id": label, "score": 5 if word in text else 2, "mixes_up": False} for label, text in replies]
        return completion(f"Here you are:\n```json\n{json.dumps(rows)}\n```")

    return judge
