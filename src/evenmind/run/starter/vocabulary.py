"""What column names and labels usually mean."""

import re
from collections.abc import Collection


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


TEXT = _set(
    "text texts message messages msg post posts body content selftext tweet comment comments note notes "
    "entry transcript utterance sentence statement question title response narrative input"
)
LABEL = _set("label labels class target y outcome gold truth answer correct annotation")
LEVEL = _set("level severity score rating grade scale")
CATEGORY = _set("category topic theme type cause diagnosis condition disorder emotion")
FILLER = _set("is has true ground final human expert clinician flag status code value binary of the yes no")
PERSON = _set("patient client user username participant author person subject speaker respondent")
IDENTIFIER = (
    _set("id uuid guid mrn nhs ssn index idx key record row number no name email phone unnamed") | PERSON
)
DEMOGRAPHIC = _set(
    "gender sex race ethnicity religion age nationality country sexuality orientation language"
)
BOOKKEEPING = _set("split fold date time timestamp year month annotator rater source site channel prediction")

# A word in a column's name, and the topic that it stands for.
TOPICS = {
    word: word for word in _set("stress distress depression anxiety loneliness burnout risk crisis harm ptsd")
} | {
    "stressed": "stress",
    "distressed": "distress",
    "depressed": "depression",
    "anxious": "anxiety",
    "lonely": "loneliness",
    "suicide": "suicide risk",
    "suicidal": "suicidal thoughts",
    "urgent": "an urgent need for help",
    "urgency": "need for help",
    "phq": "depression",
    "gad": "anxiety",
}

NO_YES = (("no", "n", "false", "f", "0"), ("yes", "y", "true", "t", "1"))
PAIRS = (("negative", "positive"), ("neg", "pos"), ("absent", "present"), ("control", "case"))
SCALES = (
    "no, not, none, normal, minimal, minimum, slight, mild, moderate, moderately severe, severe, "
    "very severe, extremely severe, extreme",
    "no, none, minimal, very low, low, medium, med, mid, moderate, high, very high, severe, critical",
    "never, rarely, sometimes, often, very often, always",
    "not at all, several days, more than half the days, nearly every day",
    "routine, urgent, emergency",
    "supportive, indicator, ideation, behavior, behaviour, attempt",
)
_NEGATED = re.compile(r"(?:not|non|no)[ _-]?(.+)")


def words(name: str) -> list[str]:
    """Of `patientID`, `patient_id` or `Patient ID 2`: patient and id."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def binary_order(values: Collection[str]) -> tuple[str, str] | None:
    """Two labels in lower case as the negative and the positive one, where their wording says which."""
    if len(values) != 2:
        return None
    one, other = values
    for negative, positive in ((one, other), (other, one)):
        negated = _NEGATED.fullmatch(negative)
        if (
            (negative, positive) in PAIRS
            or (negated and negated[1] == positive)
            or (negative in ("none", "control", "normal") and positive in TOPICS)
        ):
            return negative, positive
    return None


def scale_order(values: Collection[str]) -> list[str] | None:
    """Labels in lower case from low to high, if they all belong to one known scale."""
    steps = {value: " ".join(word for word in words(value) if word not in TOPICS) for value in values}
    for scale in (each.split(", ") for each in SCALES):
        if set(steps.values()) <= set(scale) and len(set(steps.values())) == len(values):
            return sorted(values, key=lambda value: scale.index(steps[value]))
    return None


def topic_in(name: str) -> str:
    """Of `is_stressed` or `Stress level`: stress. Empty for a name such as `label`."""
    rest = [word for word in words(name) if word not in LABEL | LEVEL | FILLER | CATEGORY and len(word) > 1]
    return TOPICS.get(rest[0], rest[0]) if len(rest) == 1 else " ".join(rest)
