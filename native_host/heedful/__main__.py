import sys

from heedful_cli import main

sys.exit(main())
