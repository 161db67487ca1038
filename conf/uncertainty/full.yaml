# Both measurement and structure.
name: full
