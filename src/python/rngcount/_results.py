"""What a command gives, or raises."""

import json
from typing import Any


class Rows(list[dict[str, Any]]):
    """The `results` of the program's JSON, with its `summary`."""

    def __init__(self, text: str = "") -> None:
        output = json.loads(text or "{}")
        super().__init__(output.get("results", ()))
        self.summary: dict[str, Any] = output.get("summary", {})


class Error(Exception):
    """The program's message and exit status. For status 1, "the answer is no", it has the rows."""

    def __init__(self, message: str, status: int = 2, output: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.rows = Rows(output)
