"""The original Java library: finding it, calling it, and comparing it with this package."""
