"""A durable index of a user's photos: kept up to date, and searched."""
