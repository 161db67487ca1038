"""`python -m idea_bench`."""

from idea_bench.cli import main

raise SystemExit(main())
