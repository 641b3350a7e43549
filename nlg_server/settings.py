"""The numbers that shape a reply."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class ReplySettings:
    """What was tuned, in the order of the steps that use it."""

    # The guard's probabilities at which each response starts. A missed crisis costs far more than a false alarm.
    wary: float = 0.02
    unsure: float = 0.1
    too_close: float = 0.15  # Of a clear case. From here, an unsure message is not left to a generator.
    at_risk: float = 0.5
    emergency: float = 0.3
    disclosure: float = 0.4
    follow_up_danger: float = 0.25  # These three hold after a crisis reply.
    moved_on: float = 0.8
    still_hurting: float = 0.7

    # What fits in a prompt, in tokens. Each part has its own budget, so none pushes another out.
    fact_tokens: int = 256
    example_tokens: int = 160
    instruction_tokens: int = 96  # Each for a system prompt and for post-history instructions.
    note_tokens: int = 128
    reminder_tokens: int = 320
    history_tokens: int = 640
    turn_tokens: int = 256
    recall_tokens: int = 300  # For the lines that a message calls for.
    standing_tokens: int = 128  # For a person's pins and notes, in the cached part of the prompt.
    passing_tokens: int = 40  # For the same in a group, where each reply must read them again.
    story_tokens: int = 224

    # The cosines at which a text is about a fact.
    touches_on: float = 0.17
    relevant: float = 0.2
    asks_about: float = 0.25
    same_subject: float = 0.4

    # Recall. A line's score is the reranker's logit, and ten times its cosine with the question.
    may_answer: float = 0.5  # From here, a line is shown to the model if only memory can answer.
    worth_quoting: float = 2.5  # It is quoted, with doubt, if the model makes nothing of it.
    answers: float = 5  # It is recalled for any question, and quoted without doubt.
    impersonal: float = 4  # Taken off a line that tells nothing of someone who asks about themselves.
    margin: float = 10  # How far behind the best a line may be, for a question that names a speaker.
    narrow_margin: float = 2  # The same for any other.
    tie: float = 1  # Within this, the later line wins, if its cosine with the first is `same_news`.
    same_news: float = 0.5
    change_margin: float = 11  # And within this, if it tells of a change, and its cosine with the first is `replaces`.
    replaces: float = 0.3
    mentions: float = 0.55  # The cosine, with these bonuses, at which a message touches a line.
    name_bonus: float = 0.3
    self_bonus: float = 0.2

    # Generating.
    candidates: int = 4
    short_candidates: int = 8  # For a short reply from a model on this machine.
    guided_candidates: int = 6  # An emotion that is asked for by name is worth a wider choice.
    rounds: int = 2
    temperature: float = 0.7
    wary_temperature: float = 0.5
    copy_penalty: float = 0.6  # In nats, for each further word that matches the card or an earlier reply.
    blurt_penalty: float = 1.2  # For a word that only a fact brings up.
    rewording_temperature: float = 0.8  # Lower, most candidates copy their source.
    intensity: float = 0.7  # For a pinned emotion.
    short_reply_tokens: int = 56
    long_reply_tokens: int = 140
    laid_out_tokens: int = 200  # For a list, a verse or code.

    # What is added to the ranker's score, for showing the emotion and for giving the fact that was asked about.
    emotion_weight: float = 0.1  # The intensity adds to it. Without one, making sense matters more.
    naming_penalty: float = 0.3
    fact_weight: float = 0.8  # Its training has too few such questions to learn this.

    # Filtering. Dropping a harmless candidate costs little, so the content filter leans that way.
    harmful: float = 0.2
    harmful_message: float = 0.1
    approves: float = 0.05
    contradicts: float = 0.9

    def when_wary(self) -> "ReplySettings":
        """Give the settings for someone who may be at risk, for whom a steady reply matters more than a lively one."""
        return replace(self, temperature=min(self.temperature, self.wary_temperature))


DEFAULTS = ReplySettings()
