"""Orders flow to dispatch on the production stack while its parts are broken one by one."""
