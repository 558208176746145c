"""`python -m jev_server` is `jev-server`."""

from jev_server.cli.main import main

raise SystemExit(main())
