"""Starts the command line. Its imports come late, so that Ctrl-C during them ends plainly too."""

import sys


def main() -> None:
    try:
        from tdexam.cli import main as run

        run(prog_name="tdexam")
    except BaseException as error:
        # An import that is interrupted may raise another error on top of the interrupt.
        cause: BaseException | None = error
        while cause and not isinstance(cause, KeyboardInterrupt):
            cause = cause.__cause__ or cause.__context__
        if cause is None:
            raise
        print("\nInterrupted. Nothing is left half-written.", file=sys.stderr)
        sys.exit(130)


if __name__ == "__main__":
    main()
