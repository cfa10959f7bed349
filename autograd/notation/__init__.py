"""Typed formulas and sheets in; text, tables and LaTeX out."""
