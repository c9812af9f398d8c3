"""What experiments measured: records, statistics, tables, plots and reports."""
