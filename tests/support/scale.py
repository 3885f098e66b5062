"""How long the harnesses run: 1 for their quick forms, and more under `tools/dev.sh soak`."""

import os

SCALE = int(os.environ.get("SCORIA_TEST_SCALE", 1))
