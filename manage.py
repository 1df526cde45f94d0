#!/usr/bin/env python
"""The same as the `crokodil` command."""

from crokodil.cli import main

if __name__ == "__main__":
    main()
