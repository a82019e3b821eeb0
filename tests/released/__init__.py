"""What each release stored and offered, and the tests that later code still honours it."""
