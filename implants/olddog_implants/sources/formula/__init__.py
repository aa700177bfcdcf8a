"""Sources written as Python expressions over fields."""
