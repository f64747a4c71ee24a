"""The model under evaluation."""

from dataclasses import dataclass

from ...models.weights import Kind
from ..storage import Address
from ..weights import fetch_weights

FIXED_WEIGHTS = (
    "The same weights judged every part, so this shows only how much the figures vary with the "
    "pictures. It is not cross-validation: the papers train anew for each part."
)


@dataclass(frozen=True)
class Subject:
    model: Address | None
    device: str

    def fixed(self, kind: Kind) -> tuple[bytes, str]:
        """The weights, and a name that tells them from any others."""
        fetched = fetch_weights(self.model, kind)
        return fetched.content, f"{fetched.origin} ({fetched.weights.id})"
