# The stub beside this one hides the package, whose compiled classes have no types in any case.
from typing import Any

def __getattr__(name: str) -> Any: ...
