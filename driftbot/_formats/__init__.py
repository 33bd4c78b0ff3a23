"""The kinds of file that pins stand in, each read and edited without loss. No I/O."""
