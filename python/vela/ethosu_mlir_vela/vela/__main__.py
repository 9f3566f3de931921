import sys

from .vela import main

sys.exit(main())
