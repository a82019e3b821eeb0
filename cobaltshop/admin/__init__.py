"""The staff's site, and the one view behind every button. Each app adds its own pages."""
