"""The working behind each key, as data, in the notation of the lecture."""
