import gc


def main() -> None:
    # Starting up and fighting make many objects and few cycles, so the collector need seldom look.
    gc.set_threshold(200_000)
    from bannerman.apps.cli import main as command

    command(prog_name="bannerman")


if __name__ == "__main__":
    main()
