from facialscd.cli import main

raise SystemExit(main())
