"""Run the command line as `python -m gleanery`."""

from gleanery.cli import main

if __name__ == "__main__":
    main()
