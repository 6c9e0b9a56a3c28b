"""``python -m mrglvq``."""

from mrglvq.cli import main

if __name__ == "__main__":
    main()
