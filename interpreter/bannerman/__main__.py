"""The entry point of the `bannerman` command."""

import gc


def main() -> None:
    # Starting up and fighting make many objects and few cycles, so the collector need seldom look.
    gc.set_threshold(200_000)
    from bannerman.apps.cli import main as command

    # Imported objects live to the end. Collecting them would also copy their memory into each forked process.
    gc.freeze()
    command(prog_name="bannerman")


if __name__ == "__main__":
    main()
