"""How long the harnesses run: 1 for their quick forms, and more under `tools/dev.sh soak`."""

import os
import unittest

SCALE = int(os.environ.get("SCORIA_TEST_SCALE", 1))
long_form = unittest.skipUnless(SCALE > 1, "it is long or takes gigabytes: run tools/dev.sh soak")
