#!/usr/bin/env python3
"""`soccero train`, as a script: python scripts/self_play.py configs/training/basic.toml --minutes 3"""

import sys

from soccero_agents.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
