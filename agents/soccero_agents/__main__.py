"""`python -m soccero_agents` is the `soccero` command."""

import sys

from soccero_agents.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
