"""Run the command as `python -m core.cli`."""

import sys

from . import main

sys.exit(main())
