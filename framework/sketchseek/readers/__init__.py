"""Bytes on disk or at an address become data types."""
