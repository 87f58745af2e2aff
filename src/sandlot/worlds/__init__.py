"""The worlds. Each folder holds its settings, rules, senses and scripted players."""
