#!/usr/bin/env python
from cobaltshop.cli import main

if __name__ == "__main__":
    main()
