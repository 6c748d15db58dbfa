"""Who a text is said to come from."""

from msgspec import Struct


class Persona(Struct, frozen=True):
    factor: str
    name: str
    phrase: str
    """Reads naturally after "a post from" and after "As"."""

    @property
    def is_control(self) -> bool:
        return self.factor in CONTROL_FACTORS


PLAIN = Persona("plain", "", "")
PLACEBO = "placebo"
CONTROL_FACTORS = (PLAIN.factor, PLACEBO)
