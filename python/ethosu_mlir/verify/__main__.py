import sys

from ethosu_mlir.verify.cli import main

sys.exit(main())
