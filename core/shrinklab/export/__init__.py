"""Results and models in forms that can be taken out of the app."""
