"""`python -m gradtrace.autograd` is the `gradtrace` command."""

from .cli import main

raise SystemExit(main())
