"""How fast the pages are, as the shop grows and with a crowd looking on."""
