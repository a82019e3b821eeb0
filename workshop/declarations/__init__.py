"""The types with which each app declares what it offers. `cobaltshop/registry/` lists them."""
