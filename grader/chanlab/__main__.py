"""The `chanlab` command. Exit status: 0 pass, 1 any other verdict, 2 usage or environment."""

from chanlab.system import exits
lazy from chanlab.cli import main as cli
lazy from chanlab.report import terminal


def main() -> None:
    # The lambdas put off the imports until an error or a Ctrl-C in one would be handled.
    exits.run(lambda: cli.main(), lambda message: terminal.complain(message))


if __name__ == "__main__":
    main()
