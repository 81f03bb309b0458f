"""`python -m detlint`."""

import os
import sys

if __name__ == "__main__":
    # Python put the working folder first, where the checked code could shadow detlint's imports.
    if sys.path[0] in ("", os.getcwd()):
        del sys.path[0]

    try:
        from detlint.cli import main
    except KeyboardInterrupt:
        sys.exit(130)

    sys.exit(main())
