profile: quick
