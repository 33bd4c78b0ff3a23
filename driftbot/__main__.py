"""The process's start and end."""

import gc


def _start() -> None:
    # Imports and plans make many objects that stay, and hardly any cycles. Looking for those so seldom,
    # and not at exit, saves a fifth of a small plan's time.
    gc.set_threshold(100_000)
    from driftbot._cli import main
    from driftbot._cli.streams import guarded_streams

    try:
        with guarded_streams():
            main(prog_name="driftbot")
    finally:
        gc.freeze()


if __name__ == "__main__":
    _start()
