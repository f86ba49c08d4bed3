"""What every package needs: errors, limits, years, array types and compiling."""
