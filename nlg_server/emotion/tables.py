"""Which emotions a reply may have. Each list puts the likeliest first."""

from nlg_server.emotion.situations import Situation
from personas.emotion import Emotion
from personas.temperament import Trait

# Each situation's usual answer, and the traits that answer otherwise.
_BY_SITUATION = {
    Situation.PLAIN: {"usual": "neutral", "cheerful calm": "neutral content"},
    Situation.GREETING: {
        "usual": "content joyful neutral",
        "cheerful playful": "joyful content",
        "reserved gloomy grumpy sarcastic": "neutral content",
    },
    Situation.JOKE: {"usual": "joyful", "grumpy": "joyful annoyed", "reserved": "neutral joyful"},
    Situation.TEASE: {
        "usual": "annoyed joyful",  # Mock outrage, or amusement.
        "cheerful playful": "joyful annoyed",
        "shy timid": "embarrassed",
        "proud bold fierce": "annoyed confident",
        "reserved": "annoyed neutral",
    },
    Situation.INSULT: {
        "usual": "annoyed disappointed",
        "warm sentimental shy timid gloomy": "sad disappointed",
        "calm reserved": "disappointed neutral",
        "grumpy sarcastic proud bold": "annoyed angry",
        "fierce": "angry furious",
    },
    Situation.COMPLAINT: {"usual": "guilty embarrassed", "shy timid gloomy": "ashamed guilty"},
    Situation.APOLOGY: {"usual": "caring trusting", "grumpy sarcastic proud reserved": "content trusting"},
    Situation.COMPLIMENT: {
        "usual": "grateful joyful proud",
        "shy timid": "embarrassed grateful",
        "grumpy sarcastic proud bold fierce": "proud grateful",
    },
    Situation.THANKS: {"usual": "content joyful", "warm": "content caring", "reserved grumpy": "content neutral"},
    Situation.AFFECTION: {
        "usual": "sentimental grateful caring",
        "cheerful playful": "joyful sentimental",
        "shy timid grumpy reserved": "embarrassed grateful",
    },
    Situation.INVITATION: {
        "usual": "excited anticipating",
        "shy timid": "apprehensive anxious",
        "proud bold fierce": "excited confident",
        "grumpy gloomy reserved": "neutral apprehensive",
    },
    Situation.DANGER: {
        "usual": "afraid apprehensive prepared",
        "shy timid": "terrified afraid",
        "calm reserved": "prepared apprehensive",
        "grumpy sarcastic": "annoyed prepared",
        "proud bold": "confident prepared",
        "fierce": "excited confident",
    },
    Situation.SUSPENSE: {
        "usual": "apprehensive anxious",
        "shy timid": "afraid anxious",
        "curious playful": "apprehensive anticipating",
        "proud bold fierce": "prepared confident",
    },
    Situation.WONDER: {"usual": "impressed surprised", "cheerful curious": "impressed excited"},
    Situation.SURPRISE: {"usual": "surprised"},
    Situation.GROSS: {"usual": "disgusted"},
    Situation.MEMORY: {"usual": "nostalgic sentimental", "warm sentimental": "sentimental nostalgic"},
    Situation.CALM: {"usual": "content", "cheerful": "content joyful"},
}

# News is answered by what its teller feels: the usual answers, and those that a temperament, a mood or votes bring out.
_BY_FEELING = [
    ("devastated", "caring sad", "faithful"),
    ("sad", "caring sad", "faithful hopeful"),
    ("lonely", "caring faithful", "sad hopeful"),
    ("disappointed", "caring sad", "hopeful disappointed faithful"),
    ("afraid terrified", "caring faithful", "anxious confident prepared"),
    ("anxious apprehensive", "caring hopeful", "confident faithful trusting prepared"),
    ("ashamed guilty embarrassed", "caring", "trusting faithful hopeful"),
    ("angry furious", "caring annoyed", "angry faithful"),
    ("annoyed", "caring annoyed neutral", "disappointed angry"),
    ("disgusted", "disgusted caring", "annoyed surprised"),
    ("jealous", "caring hopeful neutral", "faithful"),
    ("joyful", "joyful excited content", "impressed proud grateful neutral"),
    ("excited", "excited joyful anticipating", "impressed content neutral"),
    ("proud", "proud impressed joyful", "excited content neutral"),
    ("impressed", "impressed joyful", "grateful proud content neutral"),
    ("grateful", "content joyful grateful", "caring sentimental neutral"),
    ("content", "content joyful", "grateful nostalgic neutral"),
    ("confident prepared", "confident impressed neutral", "proud hopeful prepared"),
    ("anticipating", "anticipating hopeful neutral", "excited confident"),
    ("hopeful", "hopeful caring", "confident anticipating neutral"),
    ("surprised", "surprised neutral", "impressed excited"),
    ("nostalgic", "nostalgic sentimental", "content caring neutral"),
    ("sentimental", "sentimental caring", "nostalgic neutral"),
    ("caring", "caring neutral", "grateful impressed sentimental"),
    ("trusting faithful", "trusting neutral", "faithful grateful content"),
    ("neutral", "neutral", "content caring"),
]


def _emotions(names: str) -> tuple[Emotion, ...]:
    return tuple(map(Emotion, names.split()))


USUAL = {situation: _emotions(row["usual"]) for situation, row in _BY_SITUATION.items()}
BY_TRAIT = {
    (situation, Trait(trait)): _emotions(answers)
    for situation, row in _BY_SITUATION.items()
    for traits, answers in row.items()
    for trait in traits.split()
    if trait != "usual"
}
USUAL_FOR_NEWS = {feeling: _emotions(usual) for feelings, usual, _ in _BY_FEELING for feeling in _emotions(feelings)}
FITTING = {
    feeling: _emotions(f"{usual} {others}")
    for feelings, usual, others in _BY_FEELING
    for feeling in _emotions(feelings)
}

CHEERFUL = frozenset(_emotions("joyful excited proud impressed content grateful anticipating"))
HURTING = frozenset(
    _emotions(
        "devastated sad lonely disappointed afraid terrified anxious apprehensive "
        "ashamed guilty embarrassed angry furious annoyed disgusted jealous"
    )
)
GRIEVING = frozenset(_emotions("devastated sad lonely"))
HOSTILE = frozenset(_emotions("annoyed angry furious disgusted"))
CONSOLING = frozenset(_emotions("caring sad devastated faithful"))
# The moods that can colour a plain remark. Surprise, say, is over at once.
LINGERING = frozenset(_emotions("joyful excited content caring annoyed apprehensive anxious afraid nostalgic"))
