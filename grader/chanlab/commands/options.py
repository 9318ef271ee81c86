"""Options that several commands share."""

from pathlib import Path

import click

targets = click.argument("targets", nargs=-1, metavar="[TARGET]...")
source = click.option(
    "--from",
    "source",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Take the solution from DIR/NN-name/, not from labs/.",
)
seed = click.option(
    "--seed", metavar="N", type=click.IntRange(0, 2**32 - 1), default=0, help="Try other schedules."
)
schedules = click.option(
    "--schedules", metavar="N", type=click.IntRange(1, 10**9), help="Schedules to try a test."
)
as_json = click.option("--json", "json_wanted", is_flag=True, help="Print the result as JSON.")
