"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Targets = Annotated[
    list[str] | None,
    typer.Argument(help="Labs or steps: 09-pubsub, pubsub, 9, pubsub/3.", show_default=False),
]
Source = Annotated[
    Path | None,
    typer.Option(
        "--from",
        metavar="DIR",
        exists=True,
        file_okay=False,
        help="Take the solution from DIR/NN-name/, not from labs/.",
    ),
]
Seed = Annotated[int, typer.Option(metavar="N", min=0, max=2**63 - 1, help="Try other schedules.")]
Schedules = Annotated[
    int | None, typer.Option(metavar="N", min=1, max=10**12, help="Schedules to try a test.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
