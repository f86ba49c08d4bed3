"""The models, each with its equations in one place."""
