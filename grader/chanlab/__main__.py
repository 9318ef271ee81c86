"""The `chanlab` command. Exit status: 0 pass, 1 any other verdict, 2 usage or environment."""

from chanlab.system import exits
lazy from chanlab.cli import main as cli


def main() -> None:
    # The lambda puts off the import until an error or a Ctrl-C in it would be handled.
    exits.run(lambda: cli.main())


if __name__ == "__main__":
    main()
