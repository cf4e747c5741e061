import gc


def main() -> None:
    # Starting up and fighting make many objects and few cycles, so the collector need seldom look.
    gc.set_threshold(200_000)
    from bannerman.apps.cli import main as command

    # What was imported stays to the end. Looking through it would also copy its pages into a forked helper.
    gc.freeze()
    command(prog_name="bannerman")


if __name__ == "__main__":
    main()
