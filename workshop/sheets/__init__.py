"""Spreadsheets as people save them: the one place that reads CSV and XLSX, and writes them."""
